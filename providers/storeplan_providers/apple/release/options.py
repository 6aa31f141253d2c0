"""What the wants of a release carry besides their fields."""

from typing import NotRequired, TypedDict

from storeplan.api import WantOptions


class BuildFile(TypedDict):
    path: str  # Relative to the manifest's folder.
    sort: str  # `ipa` or `pkg`.
    size: int
    fingerprint: str


class BuildOptions(WantOptions):
    named: str | None  # The binary's path as the manifest writes it, if it names one.
    file: NotRequired[BuildFile]  # Only if that file is here.
    unanswered: NotRequired[bool]  # The file's Info.plist says nothing about encryption.


# `with` lists what the submission takes to review besides a version, such as `products` and `events`.
SubmissionOptions = TypedDict("SubmissionOptions", {"with": list[str]})
