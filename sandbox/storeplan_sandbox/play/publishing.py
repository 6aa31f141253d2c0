"""The way from a committed release to its users: review, managed publishing, and what is served meanwhile."""

from dataclasses import dataclass, field

from storeplan_sandbox.play.rollouts import is_internal, key
from storeplan_sandbox.settings import Settings
from storeplan_sandbox.wire import Json

Tracks = dict[str, list[Json]]
UNSENT = ("NOT_SENT_FOR_REVIEW", "NOT_APPROVED")


def approved(settings: Settings) -> str:
    return "APPROVED_NOT_PUBLISHED" if settings.play_managed_publishing else "PUBLISHED"


def _is_wider(release: Json, served: Json) -> bool:
    return release["status"] != "halted" and float(release.get("userFraction", 1)) > float(
        served.get("userFraction", 1)
    )


@dataclass(slots=True)
class Publishing:
    # The lifecycle state of each committed release that is not a draft, by track and then version codes.
    states: dict[str, dict[str, str]] = field(default_factory=dict)
    served: Tracks = field(default_factory=dict)
    shown_from: float = 0  # Until then, a release that users have is still listed as published.

    def commit(self, before: Tracks, after: Tracks, state: str, reviews_widening: bool = False) -> None:
        """Puts new and edited releases in `state`.

        A change to a release that users already have, such as a halt, is published at once. So is an internal release.
        With `reviews_widening`, a wider share is not.
        """
        for track, releases in after.items():
            old = self.states.get(track, {})
            self.states[track] = {}
            reached = {key(release): release for release in self.served.get(track, ())}
            for release in releases:
                if release["status"] == "draft":
                    continue
                name = key(release)
                needs_review = name not in reached or (reviews_widening and _is_wider(release, reached[name]))
                if not needs_review or (is_internal(track) and state not in UNSENT):
                    self.states[track][name] = "PUBLISHED"
                else:
                    self.states[track][name] = old[name] if release in before.get(track, ()) else state
        self._serve(after)

    def move(self, tracks: Tracks, sources: tuple[str, ...], target: str) -> None:
        for states in self.states.values():
            states.update({name: target for name, state in states.items() if state in sources})
        self._serve(tracks)

    def _serve(self, tracks: Tracks) -> None:
        for track, states in self.states.items():
            out = {key(each): each for each in tracks[track] if states.get(key(each)) == "PUBLISHED"}
            if len(out) < len(states):
                # What a waiting release will replace stays until then.
                out = {key(release): release for release in self.served.get(track, ())} | out
            self.served[track] = list(out.values())

    def lifecycle(self, tracks: Tracks, track: str) -> list[tuple[Json, str]]:
        states = self.states.get(track, {})
        current = [(release, states.get(key(release), "DRAFT")) for release in tracks.get(track, ())]
        return current + [(each, "PUBLISHED") for each in self.served.get(track, ()) if key(each) not in states]

    def listed(self, tracks: Tracks, track: str, now: float) -> list[tuple[Json, str]]:
        """The lifecycle as the list of releases shows it, which may trail a commit."""
        late = {key(each) for each in self.served.get(track, ())} if now < self.shown_from else set()
        return [(each, "PUBLISHED" if key(each) in late else state) for each, state in self.lifecycle(tracks, track)]
