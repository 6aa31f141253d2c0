"""From `releases` to what it wants on the App Store."""

from collections.abc import Iterable, Iterator, Sequence

from storeplan.api import Declared, Files, Want
from storeplan_providers.apple.release.entries import ReleaseEntry, acted_on, build_wants, entries
from storeplan_providers.apple.release.options import BuildOptions, SubmissionOptions
from storeplan_providers.model.apple_vocabulary import numbers
from storeplan_providers.model.apps import App
from storeplan_providers.model.moments import HOW_TO_WRITE, in_utc, moment


class Releases:
    """One platform's releases. `version` is the app's own `version:`, if it has one."""

    def __init__(self, app: App, files: Files, platform: str, platforms: Sequence[str], version: str | None) -> None:
        self._app, self._files = app, files
        self.entries = entries(app, platform, platforms)
        self.current = acted_on(self.entries, version)
        self.for_store = next((each for each in self.current if each.for_store), None)

    def lead(self, fields: dict[str, Declared], key: dict[str, str]) -> None:
        """Where `version:` is older than the newest release, or left out, the listing goes to that release's version.

        This updates the `fields` and the `key` of the version's want in place.
        """
        if (entry := self.for_store) and numbers(entry.version) != numbers(key.get("version", "")):
            fields["version"] = Declared(entry.version, entry.origin)
            key["version" if "version" in key else "release"] = entry.version

    def wants(self) -> Iterator[Want]:
        for index, entry in enumerate(self.current):
            yield from self._entry(entry, self.current[index + 1 :])

    def _entry(self, entry: ReleaseEntry, newer: Sequence[ReleaseEntry]) -> Iterator[Want]:
        app, block = self._app, entry.block
        built = list(build_wants(app, self._files, entry, newer)) if entry.names_build else []
        yield from built
        if not entry.for_store:
            return
        if built:
            yield app.want("attachment", entry.path("attach"), built[0].fields, entry.key)
        if terms := app.values([block], ["phased"]) | _release_time(app, entry):
            yield app.want("release", entry.path("release"), terms, entry.key)
        if block.get("submit") is True:
            _check_answered(app, entry, built[0])
            want = app.want("submission", entry.path("submission"), app.values([block], ["submit"]), entry.key)
            usual = dict.fromkeys(["products", *app.store_block.get("submit", ())])
            yield _taking_along(want, block.get("submit_with", usual))


def without_version(app: App, platform: str, sorts: Sequence[str]) -> Want:
    """The submission for what the app's own `submit` lists."""
    block = app.store_block
    fields = {"submit": Declared(True, block.at["submit"])}
    want = app.want("submission", f"{platform}/submission/without-version", fields, {"platform": platform})
    return _taking_along(want, sorts)


def _taking_along(submission: Want, sorts: Iterable[str]) -> Want:
    options: SubmissionOptions = {"with": list(sorts)}
    return submission.with_options(options)


def _check_answered(app: App, entry: ReleaseEntry, build: Want) -> None:
    if build.options_as(BuildOptions).get("unanswered") and "non_exempt_encryption" not in entry.block:
        message = "A review needs an answer on export compliance, and the build has none."
        remedy = "Add `non_exempt_encryption: false` or `true`, or ITSAppUsesNonExemptEncryption to the Info.plist."
        app.found.warn("unanswered", message, build.origin, remedy)


def _release_time(app: App, entry: ReleaseEntry) -> dict[str, Declared]:
    fields = app.values([entry.block], ["release"])
    for written, origin in fields.values():
        if written in ("automatic", "manual"):
            continue
        if time := moment(written):
            return {"release": Declared(in_utc(time), origin)}
        message = "`release` is neither `automatic`, `manual` nor a time that its zone has exactly once."
        app.found.error("bad-value", message, origin, HOW_TO_WRITE)
        return {}
    return fields
