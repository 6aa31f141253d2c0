"""Which build a release means, whether its track has it, and whether anything is left to do about it."""

from dataclasses import dataclass, field

from storeplan.api import Block, Build, Json, Skip, Want, bad_input, did_you_mean, known, shown
from storeplan_providers.play.release import tracks
from storeplan_providers.play.release.binaries import AndroidBinary, binaries_of, missing_files, sha256
from storeplan_providers.play.release.names import DRAFT, form_factor, is_later
from storeplan_providers.play.release.options import (
    release_options,
)
from storeplan_providers.play.release.tracks import codes_of, highest_code, version
from storeplan_providers.play.view import PlayView


@dataclass(slots=True)
class ReleaseMatch:
    """A release of the manifest, and what Play has of it."""

    releases: list[Json]  # All releases on its track.
    binaries: list[AndroidBinary]  # Its local files. Empty if they are not here.
    checksums: dict[str, str]  # By version code: of the builds that Play has, and of `uploads`.
    codes: list[str] = field(default_factory=list)  # Its version codes, without the retained ones. Empty if unknown.
    uploads: list[AndroidBinary] = field(default_factory=list)  # The local files that Play lacks.
    release: Json = None  # The release on its track that has these builds.
    source: tuple[str, Json] | None = None  # Another track that has these builds, and the release there.
    stop: Block | Skip | None = None  # Why nothing is to be written for it.

    @property
    def awaits_file(self) -> bool:
        return isinstance(self.stop, Block) and self.stop.lacks_file


async def find(view: PlayView, want: Want) -> ReleaseMatch:
    every, track = await tracks.all_tracks(view), want.key["track"]
    found = ReleaseMatch(every.get(track, []), binaries_of(want, view.target.identifier), await tracks.checksums(view))
    for release in found.releases:
        known(release["status"], ("draft", "inProgress", "halted", "completed"), f"the status of a release on {track}")
    if newer := next((each for each in _rivals(want, found) if is_later(version(each), want.key["version"])), None):
        found.stop = _superseded(want, newer)
        return found
    await _match_binaries(want, found)
    others = _on_other_tracks(every, track)
    found.codes = _codes_meant(want, found, [release for _, release in others])
    found.release = next((each for each in found.releases if holds(each, found.codes)), None)
    found.source = next(((name, each) for name, each in others if holds(each, found.codes)), None)
    found.stop = _overtaken(want, found)
    if not found.stop and not found.release:
        found.stop = await _obstacle(view, want, found)
    if isinstance(found.stop, Block) and not release_options(want)["latest"]:
        found.stop = Skip(f"This is left alone, since a later version is declared. {found.stop.reason}")
    return found


def _on_other_tracks(every: dict[str, list[Json]], track: str) -> list[tuple[str, Json]]:
    """Only tracks of the same form factor count, since the same version on a watch is another build."""
    names = (name for name in every if name != track and form_factor(name) == form_factor(track))
    return [(name, release) for name in names for release in every[name]]


def _codes_meant(want: Want, found: ReleaseMatch, on_other_tracks: list[Json]) -> list[str]:
    """The local files decide, then `version_code`, then a release on Play that has the version's name."""
    if codes := [each.code for each in found.binaries] or release_options(want)["codes"]:
        return codes
    if on_this_track := [codes_of(each) for each in found.releases if is_named(want, each)]:
        return max(on_this_track, key=highest_code)
    builds = {tuple(codes_of(each)) for each in on_other_tracks if is_named(want, each)}
    return list(builds.pop()) if len(builds) == 1 else []


async def build_of(view: PlayView, want: Want) -> Build:
    found = await find(view, want)
    code = str(highest_code(found.codes)) if found.codes else ""
    shipped = isinstance(found.stop, Skip) or bool(found.release and found.release["status"] != "draft")
    checksum = found.checksums.get(code, "")[:16]
    return Build(want.address, want.key["version"], want.key["track"], code, code, checksum, shipped)


def holds(release: Json, codes: list[str]) -> bool:
    """Whether this is the release of these builds. A later release that only retains them is not."""
    return (
        bool(codes) and set(codes) <= set(codes_of(release)) and highest_code(codes) == highest_code(codes_of(release))
    )


def is_named(want: Want, release: Json) -> bool:
    return bool(codes_of(release)) and version(release) in (want.key["version"], release_options(want)["version_name"])


def _rivals(want: Want, found: ReleaseMatch) -> list[Json]:
    """The releases on the track that can supersede this one. A draft can supersede only a draft."""
    return [each for each in found.releases if each["status"] != "draft" or want.values["rollout"] == DRAFT]


def _superseded(want: Want, newer: Json) -> Skip:
    return Skip(
        f"This is left alone: {want.key['track']} has gone on to {version(newer)} ({highest_code(codes_of(newer))})."
    )


async def _match_binaries(want: Want, found: ReleaseMatch) -> None:
    """Fills `found.uploads`, and checks the other local files against Play's builds of their version codes."""
    for binary in found.binaries:
        checksum = await sha256(binary.path)
        if binary.code not in found.checksums:
            await binary.check_whole()
            found.checksums[binary.code] = checksum
            found.uploads.append(binary)
        elif found.checksums[binary.code] != checksum:
            if not release_options(want)["latest"]:  # An old entry is never an error. It goes on as if it had no files.
                found.binaries, found.uploads = [], []
                return
            message = f"Google Play has version code {binary.code} already, and `{shown(binary.path)}` has other bytes."
            remedy = "Build it with a higher version code. To go on with the build that Play has, remove the file."
            raise bad_input("version-code-used", message, binary.origin, remedy)


def _overtaken(want: Want, found: ReleaseMatch) -> Block | Skip | None:
    """Stops the release if its track has a higher version code already."""
    ahead: Json = max(_rivals(want, found), key=lambda each: highest_code(codes_of(each)), default={})
    if not found.codes or highest_code(codes_of(ahead)) <= highest_code(found.codes):
        return None
    if not found.uploads or is_named(want, ahead):
        return _superseded(want, ahead)
    ours, theirs = highest_code(found.codes), highest_code(codes_of(ahead))
    reason = f"Version code {ours} is below {theirs}, which {want.key['track']} has."
    return Block(reason, "Build it with a higher one.")


async def _obstacle(view: PlayView, want: Want, found: ReleaseMatch) -> Block | Skip | None:
    """What keeps a release from being put on a track that does not show it yet."""
    name, track = want.key["version"], want.key["track"]
    exists = await tracks.track_exists(view, track)
    if not exists and not any(each.address == view.address(f"tracks/{track}") for each in view.target.wants):
        near = did_you_mean(track, await tracks.all_tracks(view))
        return Block(f"Google Play has no track `{track}`.", f"{near} To make it, name it under `play.tracks`.".strip())
    if exists and (waiting := await _sent_already(view, want, found)):
        return Skip(f"{name} is on {track} already: {tracks.WAITING[waiting['state']]}.")
    if block := _build_block(want, found):
        return block
    # A pipeline that builds on every merge must not get round a halt.
    if any(is_named(want, each) for each in tracks.with_status(found.releases, "halted")):
        return Block(f"Another build of {name} is halted.", "Ship the fix as a new version, or run `storeplan resume`.")
    return None


async def _sent_already(view: PlayView, want: Want, found: ReleaseMatch) -> Json:
    """An edit may not show a release that is still in review. This finds it in the list of review states."""
    is_new_build = found.uploads or view.uploaded.intersection(found.codes)
    if is_new_build or not release_options(want)["latest"]:
        return None
    known_by_name_only = not found.binaries and not release_options(want)["codes"]
    for each in await tracks.waiting(view, want.key["track"]):
        if holds(each, found.codes) or (known_by_name_only and is_named(want, each)):
            return each
    return None


def _build_block(want: Want, found: ReleaseMatch) -> Block | None:
    """For a build that is neither on Play nor ready to be uploaded from here."""
    name = want.key["version"]
    missing = " and ".join(f"`{each}`" for each in missing_files(want))
    if not found.codes:
        here = f", and {missing} is not here" if missing else ""
        reason = f"Google Play's tracks do not show one build that is {name}{here}."
        way_out = "Run this where the binary is, or name an uploaded one with `version_code`."
        return Block(reason, way_out, lacks_file=bool(missing))
    if missing and found.uploads:
        reason = f"The build goes up together with {missing}, which is not here."
        return Block(reason, "Run this where it is.", lacks_file=True)
    if unknown := [code for code in (*found.codes, *release_options(want)["retain"]) if code not in found.checksums]:
        return Block(f"Google Play has no build with version code {unknown[0]}.", "Upload it, or correct the number.")
    return None
