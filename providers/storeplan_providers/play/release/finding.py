"""Which build a release means, whether its track has it, and whether anything is left to do about it."""

from dataclasses import dataclass, field

from storeplan.api import Block, Build, Json, Skip, Want, bad_input, did_you_mean, known, shown
from storeplan_providers.play.release import tracks
from storeplan_providers.play.release.binaries import AndroidBinary, binaries_of, missing_files, sha256
from storeplan_providers.play.release.names import DRAFT, form_factor, is_later
from storeplan_providers.play.release.tracks import codes_of, highest_code, version
from storeplan_providers.play.view import PlayView


@dataclass(slots=True)
class ReleaseMatch:
    releases: list[Json]  # All that the track has.
    binaries: list[AndroidBinary]
    checksums: dict[str, str]  # By version code: the store's, and those of the uploads.
    codes: list[str] = field(default_factory=list)  # Without the retained ones.
    uploads: list[AndroidBinary] = field(default_factory=list)
    release: Json = None
    source: tuple[str, Json] | None = None  # Another track that has it, and its release there.
    stop: Block | Skip | None = None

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
    # The same version on a watch is another build.
    others = [
        (name, each)
        for name, releases in every.items()
        for each in releases
        if name != track and form_factor(name) == form_factor(track)
    ]
    found.codes = [each.code for each in found.binaries] or want.options["codes"]
    if not found.codes:
        own = [codes_of(each) for each in found.releases if is_named(want, each)]
        builds = {tuple(codes_of(each)) for _, each in others if is_named(want, each)}
        found.codes = max(own, key=highest_code) if own else list(builds.pop()) if len(builds) == 1 else []
    found.release = next((each for each in found.releases if holds(each, found.codes)), None)
    found.source = next(((name, each) for name, each in others if holds(each, found.codes)), None)
    found.stop = _overtaken(want, found) or (None if found.release else await _obstacle(view, want, found))
    if isinstance(found.stop, Block) and not want.options["latest"]:
        found.stop = Skip(f"This is left alone, since a later version is declared. {found.stop.reason}")
    return found


async def build_of(view: PlayView, want: Want) -> Build:
    found = await find(view, want)
    code = str(highest_code(found.codes)) if found.codes else ""
    shipped = isinstance(found.stop, Skip) or bool(found.release and found.release["status"] != "draft")
    checksum = found.checksums.get(code, "")[:16]
    return Build(want.address, want.key["version"], want.key["track"], code, code, checksum, shipped)


def holds(release: Json, codes: list[str]) -> bool:
    """A later release may retain these builds, so they must be its newest."""
    return (
        bool(codes) and set(codes) <= set(codes_of(release)) and highest_code(codes) == highest_code(codes_of(release))
    )


def is_named(want: Want, release: Json) -> bool:
    return bool(codes_of(release)) and version(release) in (want.key["version"], want.options["version_name"])


def _rivals(want: Want, found: ReleaseMatch) -> list[Json]:
    return [each for each in found.releases if each["status"] != "draft" or want.values["rollout"] == DRAFT]


def _superseded(want: Want, newer: Json) -> Skip:
    return Skip(
        f"This is left alone: {want.key['track']} has gone on to {version(newer)} ({highest_code(codes_of(newer))})."
    )


async def _match_binaries(want: Want, found: ReleaseMatch) -> None:
    for binary in found.binaries:
        checksum = await sha256(binary.path)
        if binary.code not in found.checksums:
            await binary.check_whole()
            found.checksums[binary.code] = checksum
            found.uploads.append(binary)
        elif found.checksums[binary.code] != checksum:
            if not want.options["latest"]:  # An old entry is never an error. It goes on as if it had no files.
                found.binaries, found.uploads = [], []
                return
            message = f"Google Play has version code {binary.code} already, and `{shown(binary.path)}` has other bytes."
            remedy = "Build it with a higher version code. To go on with the build that Play has, remove the file."
            raise bad_input("version-code-used", message, binary.origin, remedy)


def _overtaken(want: Want, found: ReleaseMatch) -> Block | Skip | None:
    ahead: Json = max(_rivals(want, found), key=lambda each: highest_code(codes_of(each)), default={})
    if not found.codes or highest_code(codes_of(ahead)) <= highest_code(found.codes):
        return None
    if not found.uploads or is_named(want, ahead):
        return _superseded(want, ahead)
    ours, theirs = highest_code(found.codes), highest_code(codes_of(ahead))
    reason = f"Version code {ours} is below {theirs}, which {want.key['track']} has."
    return Block(reason, "Build it with a higher one.")


async def _obstacle(view: PlayView, want: Want, found: ReleaseMatch) -> Block | Skip | None:
    """For a release that the track does not show."""
    name, track = want.key["version"], want.key["track"]
    exists = await tracks.track_exists(view, track)
    if not exists and not any(each.address == view.address(f"tracks/{track}") for each in view.target.wants):
        near = did_you_mean(track, await tracks.all_tracks(view))
        return Block(f"Google Play has no track `{track}`.", f"{near} To make it, name it under `play.tracks`.".strip())
    # Nothing promises that an edit shows a release which is still on its way.
    is_new = found.uploads or view.uploaded.intersection(found.codes)
    for each in await tracks.waiting(view, track) if exists and not is_new and want.options["latest"] else ():
        if holds(each, found.codes) or (not found.binaries and not want.options["codes"] and is_named(want, each)):
            return Skip(f"{name} is on {track} already: {tracks.WAITING[each['state']]}.")
    missing = " and ".join(f"`{each}`" for each in missing_files(want))
    if not found.codes:
        here = f", and {missing} is not here" if missing else ""
        reason = f"Google Play's tracks do not show one build that is {name}{here}."
        way_out = "Run this where the binary is, or name an uploaded one with `version_code`."
        return Block(reason, way_out, lacks_file=bool(missing))
    if missing and found.uploads:
        reason = f"The build goes up together with {missing}, which is not here."
        return Block(reason, "Run this where it is.", lacks_file=True)
    if unknown := [code for code in (*found.codes, *want.options["retain"]) if code not in found.checksums]:
        return Block(f"Google Play has no build with version code {unknown[0]}.", "Upload it, or correct the number.")
    # A pipeline that builds on every merge must not get round a halt.
    if any(is_named(want, each) for each in tracks.with_status(found.releases, "halted")):
        return Block(f"Another build of {name} is halted.", "Ship the fix as a new version, or run `storeplan resume`.")
    return None
