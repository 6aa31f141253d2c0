"""A site's files, by their paths in its folder."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from io import BytesIO
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from storeplan_cli.web.folder import Content
from storeplan_cli.web.site import Language, Picture, Website

# Twice the size at which they are shown.
_ICON, _SCREENSHOT = (256, 256), (1600, 1040)
_MARKS = {"heading": re.compile(r"#{1,6} +"), "list": re.compile(r"[-*•] +"), "steps": re.compile(r"\d{1,3}[.)] +")}


class PageImage(NamedTuple):
    path: str
    width: int
    height: int


def site_files(site: Website) -> dict[str, Content]:
    loader = PackageLoader(__package__)
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(blocks=_blocks, address=partial(quote, safe="@+"))
    media: dict[str, Content] = {}
    files: dict[str, Content] = {}
    shared = {"site": site, "names": _names(site), "path_of": partial(_path, site)}
    for language in site.languages:
        icon = language.icon and _shown(language.icon, _ICON, "png", media)
        shots = [_shown(each, _SCREENSHOT, "webp", media) for each in language.screenshots]
        for page in (pages := _pages(site, language)):
            files[_path(site, language, page)] = (
                templates.get_template("index.html" if page == "index" else "text.html")
                .render(
                    shared,
                    language=language,
                    page=page,
                    pages=pages,
                    root="" if language is site.languages[0] else "../",
                    versions=[each for each in site.languages if page in _pages(site, each)],
                    alternates=list(_alternates(site, page)),
                    icon=icon,
                    shots=shots,
                )
                .encode()
            )
    files["style.css"] = templates.get_template("style.css").render(accent=site.accent).encode()
    links = {name: f"{json.dumps(content, indent=2)}\n".encode() for name, content in site.app_links.items()}
    return files | links | media


def _pages(site: Website, language: Language) -> list[str]:
    optional = {"privacy": "privacy" in language.texts, "delete-account": site.has_accounts}
    return ["index", "support", *(page for page, present in optional.items() if present)]


def _path(site: Website, language: Language, page: str) -> str:
    return f"{'' if language is site.languages[0] else f'{language.tag.lower()}/'}{page}.html"


def _alternates(site: Website, page: str) -> Iterator[tuple[str, Language]]:
    """A language's first locale also serves its other regions, which search engines do not assume."""
    versions = [each for each in site.languages if page in _pages(site, each)]
    tags = {each.tag: each for each in versions}
    for each in versions:
        tags.setdefault(each.tag.partition("-")[0], each)
    yield from sorted(tags.items())
    yield "x-default", versions[0]


def _names(site: Website) -> dict[str, str]:
    names = {each.tag: each.words["language_name"].text for each in site.languages}
    uses = Counter(names.values())
    return {tag: f"{name} ({tag.rpartition('-')[2]})" if uses[name] > 1 else name for tag, name in names.items()}


def _blocks(text: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Headings, lists and paragraphs, each line as its mark and the rest. No other markup has a meaning."""

    def split(line: str) -> tuple[str, str, str]:
        for sort, pattern in _MARKS.items():
            if mark := pattern.match(line):
                return sort, mark[0].strip(" .)"), line[mark.end() :]
        return "text" if line else "", "", line

    for sort, lines in groupby((split(line.strip()) for line in text.splitlines()), lambda each: each[0]):
        if sort:
            yield sort, [(mark, rest) for _, mark, rest in lines]


def _shown(picture: Picture, box: tuple[int, int], form: str, media: dict[str, Content]) -> PageImage:
    path, size = f"media/{picture.checksum[:16]}.{form}", _fitted(picture, box)
    media[path] = partial(_scaled, picture, size, form)
    return PageImage(path, *size)


@cache
def _fitted(picture: Picture, box: tuple[int, int]) -> tuple[int, int]:
    with Image.open(picture.path) as image:
        scale = min(1, box[0] / image.width, box[1] / image.height)
        return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def _scaled(picture: Picture, size: tuple[int, int], form: str) -> bytes:
    with Image.open(picture.path) as image, BytesIO() as content:
        mode = "RGBA" if image.has_transparency_data else "RGB"
        plain = image if image.mode == mode else image.convert(mode)
        plain.resize(size, Image.Resampling.LANCZOS, reducing_gap=1.2).save(content, form, quality=85, method=2)
        return content.getvalue()
