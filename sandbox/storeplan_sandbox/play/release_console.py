"""Releases as a person in the Play Console sees and changes them."""

import copy
import hashlib

from storeplan_sandbox.play import messages, rollouts
from storeplan_sandbox.play.store import PlayStore
from storeplan_sandbox.wire import Json, Refusal, SandboxError

VERDICTS = {"submit": "in_review", "start": "in_review", "approve": "none", "reject": "rejected"}


def review(store: PlayStore, package: str, verdict: str) -> None:
    if verdict == "publish":
        app = store.app(package)
        app.publishing.move(app.content.tracks, ("APPROVED_NOT_PUBLISHED",), "PUBLISHED")
    elif verdict in VERDICTS:
        store.set_review(package, VERDICTS[verdict])
    else:
        raise SandboxError(f"There is no verdict {verdict!r}. The verdicts are: {', '.join(VERDICTS)}, publish.")


def set_track(store: PlayStore, package: str, track: str, releases: object) -> None:
    """Replaces the track's releases, with no review.

    A version code that was never uploaded gets a made-up bundle, which has the billing permission.
    """
    app = store.app(package)
    try:
        wanted = messages.read("[Release]", releases, "releases")
    except Refusal as error:
        raise SandboxError("releases is a list of Play's TrackRelease objects, with version codes as text.") from error
    if not all("status" in release and all(release.get("versionCodes", ())) for release in wanted):
        raise SandboxError("Every release needs a status, and version codes start at 1.")
    content = copy.deepcopy(app.content)
    for release in wanted:
        for code in release.get("versionCodes", ()):
            sums = {name: hashlib.new(name, f"{package} {code}".encode()).hexdigest() for name in ("sha1", "sha256")}
            content.artifacts.setdefault(code, {"kind": "bundle", "versionName": release.get("name", code), **sums})
            app.may_sell = True
            release.setdefault("name", content.artifacts[code]["versionName"])
        app.draft = app.draft and (release["status"] == "draft" or rollouts.is_internal(track))
    content.tracks[track] = wanted
    app.publishing.commit(app.content.tracks | {track: []}, content.tracks, "PUBLISHED")
    app.content = content
    app.changed_from_outside()


def describe(store: PlayStore, package: str) -> Json:
    app = store.app(package)
    content, publishing = app.content, app.publishing
    tracks = {
        track: [
            release | {"state": publishing.states.get(track, {}).get(rollouts.key(release), "DRAFT")}
            for release in releases
        ]
        for track, releases in content.tracks.items()
    }
    artifacts = [
        {"versionCode": int(code), **artifact, "symbols": content.symbols.get(code, {})}
        for code, artifact in sorted(content.artifacts.items(), key=lambda item: int(item[0]))
    ]
    return {
        "draft_app": app.draft,
        "artifacts": artifacts,
        "tracks": tracks,
        "served": {track: releases for track, releases in publishing.served.items() if releases},
        "testers": {track: groups for track, groups in content.testers.items() if groups},
        "shared": app.shared,
        "data_safety": app.data_safety,
        "review": app.review,
        "unsent_changes": app.unsent_changes,
        "reviews_cancelled": app.reviews_cancelled,
        "counts": app.counts,
    }
