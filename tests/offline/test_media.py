"""Images and videos are judged by their content."""

import hashlib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from offline.project import APPLE, PLAY, Project
from storeplan.manifest.checksums import PulledFile, record_checksums
from storeplan_providers.model.media import Inspector
from support.media import jpeg, png, video

SMALL = (750, 1334)
SET = "apple/ios/screenshots/en-US/iphone-4.7"


def cut(path: Path) -> None:
    path.write_bytes(path.read_bytes()[:-40])


def test_each_store_gets_its_own_checksum(project: Project) -> None:
    content = png(Path("a.png"), SMALL).read_bytes()
    jpeg(Path("b.jpg"), SMALL)
    app = project.locale("screenshots: {iphone-4.7: [b.jpg, a.png], phone: [a.png, b.jpg]}")
    file = {"path": "a.png", "size": len(content), "mime": "image/png"}
    assert app[SET]["files"][0]["mime"] == "image/jpeg"
    assert app[SET]["files"][1] == file | {"checksum": hashlib.md5(content).hexdigest()}
    assert app["play/images/en-US/phone"]["files"][0] == file | {"checksum": hashlib.sha256(content).hexdigest()}
    assert app["apple/ios/listing/en-US"] == app["play/listing/en-US"] == {}
    assert app.found == []


@pytest.mark.parametrize(
    ("make", "code", "words"),
    [
        (lambda path: png(path, SMALL, alpha=True), "has-alpha", "alpha channel"),
        (lambda path: Image.new("P", SMALL).save(path, transparency=0), "has-alpha", "alpha channel"),
        (lambda path: Image.new("RGB", SMALL).save(path, transparency=(0, 0, 0)), "has-alpha", "alpha channel"),
        (lambda path: png(path, (640, 960)), "wrong-size", "Move it to `iphone-3.5`"),
        (lambda path: cut(png(path, SMALL)), "bad-media", "cut off"),
        (lambda path: cut(jpeg(path, SMALL)), "bad-media", "cut off"),
        (lambda path: jpeg(path, SMALL, mode="CMYK"), "bad-media", "CMYK"),
        (lambda path: Image.new("RGB", SMALL).save(path, "GIF"), "bad-media", "not a PNG"),
        (lambda path: video(path, SMALL), "bad-media", "is a video"),
        (lambda path: path.write_text("version https://git-lfs.github.com/spec/v1"), "lfs-pointer", "git lfs pull"),
        (Path.touch, "bad-media", "empty"),
        (Path.mkdir, "bad-media", "folder/*.png"),
    ],
)
def test_a_bad_screenshot_is_refused(project: Project, make, code: str, words: str) -> None:
    make(Path("a.png"))
    app = project.locale("screenshots: {iphone-4.7: a.png}", APPLE)
    assert app.codes() == [code]
    assert words in app.one(code).message + app.one(code).remedy


@pytest.mark.parametrize(
    ("key", "size", "alpha", "errors", "warnings"),
    [
        ("icon: %s", (512, 512), True, [], []),
        ("icon: %s", (192, 192), True, ["wrong-size"], []),
        ("feature_graphic: %s", (1024, 500), True, [], ["has-alpha"]),
        ("screenshots: {phone: %s}", (400, 800), True, [], ["too-few-files"]),
        ("screenshots: {tablet-7: %s}", (400, 800), True, [], ["has-alpha"]),
        ("screenshots: {wear: %s}", (400, 400), True, ["has-alpha"], []),
        ("tv_banner: %s", (1280, 720), False, [], []),
        ("screenshots: {phone: %s}", (1080, 2400), False, [], ["too-few-files"]),
        ("screenshots: {tablet-7: %s}", (400, 1000), False, ["wrong-size"], []),
        ("screenshots: {tablet-7: %s}", (319, 500), False, ["wrong-size"], []),
        ("screenshots: {wear: %s}", (400, 500), False, ["wrong-size"], []),
        ("screenshots: {android-tv: %s}", (800, 600), False, [], ["wrong-size"]),
    ],
)
def test_play_images(project: Project, key: str, size, alpha: bool, errors, warnings) -> None:
    app = project.locale(key % png(Path("a.png"), size, alpha=alpha), PLAY)
    assert (app.codes(), app.codes("warning")) == (errors, warnings)


def test_counts_repeats_and_empty_sets(project: Project) -> None:
    for number in range(11):
        png(Path(f"shots/{number}.png"), SMALL, number % 10, padding=200_000)
    app = project.locale("screenshots: {iphone-4.7: shots/*.png, ipad-13: [], phone: null}, icon: null")
    assert (app.codes(), app.codes("warning")) == (["too-many-files"], ["repeated-file"])
    assert len(app.names(SET)) == 11
    for address in ("apple/ios/screenshots/en-US/ipad-13", "play/images/en-US/phone", "play/images/en-US/icon"):
        assert app[address] == {"files": []}


def test_a_pulled_file_stands_for_the_stores_until_it_is_edited(project: Project) -> None:
    checksum = hashlib.md5(png(Path("shots/renamed.png"), SMALL, alpha=True).read_bytes()).hexdigest()
    record_checksums(project.folder / "shots", [PulledFile("1.png", checksum, "in-store")])
    record_checksums(project.folder / "shots", [PulledFile("2.png", "other", "other-in-store")])
    app = project.locale("screenshots: {iphone-4.7: shots/*}", APPLE)
    assert [file["pulled"] for file in app[SET]["files"]] == ["in-store"]
    assert (app.codes(), app.codes("warning")) == ([], ["has-alpha"])
    png(Path("shots/renamed.png"), SMALL, "edited", alpha=True)
    assert "pulled" not in project.declared()[SET]["files"][0]
    assert project.declared().codes() == ["has-alpha"]
    project.write({"shots/checksums.json": "<<<<<<< HEAD"})
    assert project.declared().codes() == ["bad-checksums", "has-alpha"]


def test_previews_carry_their_poster_frames(project: Project) -> None:
    video(Path("a.mp4"))
    checksum = hashlib.md5(video(Path("b.mp4"), (1920, 886), 1).read_bytes()).hexdigest()
    app = project.locale(
        "previews: {iphone-6.9: [a.mp4, {file: b.mp4, poster_frame: '00:00:07:01'}], iphone-6.5: a.mp4}"
    )
    assert app["apple/ios/previews/en-US/iphone-6.9"]["poster_frames"] == {checksum: "00:00:07:01"}
    assert list(app["apple/ios/previews/en-US/iphone-6.5"]) == ["files"]
    assert app.found == []


@pytest.mark.parametrize(
    ("make", "errors", "warnings"),
    [
        (lambda path: video(path, seconds=31), ["wrong-length"], []),
        (lambda path: video(path, (1290, 2796)), ["wrong-size"], []),
        (lambda path: video(path, audio=False, fps=60), [], ["no-audio", "wrong-frame-rate"]),
        (lambda path: cut(video(path, padding=100)), ["bad-media"], []),
    ],
)
def test_a_bad_preview(project: Project, make, errors, warnings) -> None:
    make(Path("a.mp4"))
    app = project.locale("previews: {iphone-6.9: a.mp4}")
    assert (app.codes(), app.codes("warning")) == (errors, warnings)


@settings(max_examples=150, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(make=st.sampled_from([png, jpeg, video]), edits=st.dictionaries(st.integers(0, 700), st.integers(0, 255)))
def test_a_corrupted_file_is_described_without_raising(tmp_path: Path, make, edits: dict[int, int]) -> None:
    content = bytearray((path := make(tmp_path / "file", (16, 16))).read_bytes())
    for position, byte in edits.items():
        content[position % len(content)] = byte
    path.write_bytes(content)
    (media,) = Inspector("md5").inspect([path])
    assert media.checksum == hashlib.md5(content).hexdigest()
