"""What `export --to fastlane` does: writes what is new, and replaces nothing unasked."""

import filecmp
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from storeplan.api import Diagnostics, Manifest, Origin, Target, Want, bad_input, counted, shown, tidy
from storeplan_cli.exports.manifest import exportable
from storeplan_cli.naming import chosen_apps
from storeplan_cli.saving import save
from storeplan_cli.terminal import show
from storeplan_cli.translating.texts import AppTexts
from storeplan_providers.formats.fastlane_export import Fastlane
from storeplan_providers.model.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from storeplan_providers.model.release_notes import newest_version
from storeplan_providers.model.versions import rank
from storeplan_providers.play.text_kinds import PLAY_TEXTS, notes_of_newest_release

_MEDIA_SUFFIXES = {*IMAGE_SUFFIXES, *VIDEO_SUFFIXES}


def export_fastlane(folder: Path, out: Path | None, app: str | None, force: bool) -> None:
    """Several apps get a folder each."""
    manifest, targets = exportable(folder)
    apps, out = chosen_apps(manifest, app), out or Path("fastlane")
    texts: dict[Path, str] = {}
    media: dict[Path, Path] = {}
    left: dict[str, list[str]] = {key: [key] for key in ("rules", "flows") if manifest.tree.get(key)}
    for name in apps:
        root = out / name / "fastlane" if len(apps) > 1 else out
        files = Fastlane(manifest.files.folder, _wants(manifest, targets, name))
        _refuse_others_folder(root, name, targets)
        texts |= {root / path: text for path, text in files.texts.items()}
        media |= {root / path: source for path, source in files.media.items()}
        for what, addresses in files.left.items():
            left.setdefault(what, []).extend(addresses)
    total = len(texts) + len(media)
    texts = {path: text for path, text in texts.items() if not _holds(path, text)}
    found = Diagnostics()
    media = _still_to_copy(media, found)
    for path in (each for each in (*texts, *media) if each.exists() and not force):
        remedy = "Name another folder with `--out`, or replace it with `--force`."
        found.error("in-the-way", "This file differs from what the manifest says.", Origin(shown(path)), remedy)
    found.raise_errors()
    save(folder, {**{path: f"{text}\n".encode() for path, text in texts.items()}, **media})
    written = len(texts) + len(media)
    same = f" {total - written:,} were there already." if written < total else ""
    lines = [f"Wrote {counted(written, 'file')} to {shown(out)}.{same}"]
    lines += ["", "fastlane's folders have no place for:"] if left else []
    show(lines + [f"  {what}{_where(what, addresses)}" for what, addresses in left.items()])


def _refuse_others_folder(root: Path, app: str, targets: Sequence[Target]) -> None:
    """Another app that reads these folders would take this app's values for its own."""
    others = (target for target in targets if target.app != app)
    read = {each.origin.file: one.app for one in others for want in one.wants for each in want.fields.values()}
    folders = [(root / name).resolve() for name in ("metadata", "screenshots", "app-previews")]
    for file, other in read.items():
        if any(map(Path(file).resolve().is_relative_to, folders)):
            message = f"`{other}` reads its listing from `{shown(root)}`, and would get the values of `{app}`."
            raise bad_input("in-the-way", message, Origin(file), "Name another folder with `--out`.")


def _where(what: str, addresses: Sequence[str]) -> str:
    more = f" and {len(addresses) - 1:,} more" if len(addresses) > 1 else ""
    return "" if addresses == [what] else f" ({addresses[0]}{more})"


def _wants(manifest: Manifest, targets: Sequence[Target], app: str) -> list[Want]:
    """With Google Play's release notes by locale, which otherwise go only with a release."""
    wants = [want for target in targets if target.app == app for want in target.wants]
    newest = newest_version(manifest.tree["apps"][app])
    by_file = {}
    for text in AppTexts(manifest, targets, app).texts():
        if text.store != "play" or text.subject.field != "release_notes" or not text.listed or not text.words:
            continue
        sort, _, name = text.subject.item.partition(" ")
        if sort == "changelog" and not name.isdecimal() and name != "production":
            continue  # supply keeps no notes by track.
        if sort == "release" and newest and rank(name.partition(" ")[0]) > rank(newest):
            continue  # supply would publish the notes of a coming release with the next upload.
        # If several texts are meant for one file, the last wins. A release's own notes come after the listing's.
        locale, stem = text.want.key["locale"], name if sort == "changelog" and name.isdecimal() else "default"
        key = {**text.want.key, "changelog": stem}
        by_file[locale, stem] = replace(text.want, address=f"{app}/play/listing/{locale}", key=key)
    for locale, notes in notes_of_newest_release(wants).items():
        key = {"locale": locale, "changelog": "default"}
        address = f"{app}/play/listing/{locale}"
        by_file[locale, "default"] = Want(PLAY_TEXTS.notes.name, address, notes.origin, {"release_notes": notes}, key)
    return [*wants, *by_file.values()]


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and tidy(path.read_bytes().decode("utf-8-sig", "replace")) == text


def _still_to_copy(media: Mapping[Path, Path], found: Diagnostics) -> dict[Path, Path]:
    """fastlane uploads a whole folder, so any other image in it would join the listing."""
    folders: dict[Path, dict[Path, Path]] = {}
    for path, source in media.items():
        folders.setdefault(path.parent, {})[path] = source
    needed: dict[Path, Path] = {}
    for folder, files in folders.items():
        if all(source.resolve().parent == folder.resolve() for source in files.values()):
            continue  # The manifest reads them from this very folder.
        there = (each for each in folder.glob("*") if each.suffix.lower() in _MEDIA_SUFFIXES)
        if stray := min((each for each in there if each not in files), default=None):
            message = f"`{stray.name}` lies here, and fastlane would upload it along with the manifest's."
            remedy = "Move the folder's files away, or name another folder with `--out`."
            found.error("in-the-way", message, Origin(shown(folder)), remedy)
        needed |= files
    return {
        path: source for path, source in needed.items() if not (path.is_file() and filecmp.cmp(source, path, False))
    }
