"""What a release's wants carry besides their fields."""

from typing import NotRequired

from storeplan.api import Json, Target, Want, WantOptions


class PlayReleaseOptions(WantOptions):
    sort: str  # `bundle` or `apk`.
    files: list[str]  # The binaries, as the manifest names them.
    symbols: list[str]  # The mapping and symbol files, likewise.
    codes: list[str]  # From `version_code`, which names builds that Play has already.
    retain: list[str]  # The version codes of older builds that stay in the release.
    version_name: str
    latest: bool  # Whether no later version is declared. Trouble with an older entry is skipped, not blocked.
    after: str | None  # For a draft: the version that is rolling out on its track, which is written first.
    policy: NotRequired[Json]  # The ladder and `halt_if`, as `read_policy` gives them.


class BesideRelease(WantOptions):
    """For a ladder and for symbol files."""

    release: str  # The address of the release that they belong to.


class DataSafetyOptions(WantOptions):
    csv: str  # The form, as Play takes it.


def release_options(want: Want) -> PlayReleaseOptions:
    return want.options_as(PlayReleaseOptions)


def release_beside(want: Want, target: Target) -> Want:
    address = want.options_as(BesideRelease)["release"]
    return next(each for each in target.wants if each.address == address)
