"""Places a template's values in the `body` of an `http.request`, so that text stays text."""

import html
import json
import re
from collections.abc import Mapping
from urllib.parse import quote

from storeplan.api import Json, Refused, Spot

_STARTS_AS_JSON = re.compile(r'\s*(\[\s*)*[\[{]\s*"')
_STARTS_AS_XML = re.compile(r"\s*<[?!\w]")
_ONE_JSON_VALUE = re.compile(r"application/([\w.-]+\+)?json\s*(;|\Z)")
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")


def escape(text: str, spot: Spot) -> str:
    """By the declared content type. With none, by how the author's own text begins."""
    media_type, written = _media_type(spot.args), str(spot.args.get("body"))
    if "json" in media_type or (not media_type and _STARTS_AS_JSON.match(written)):
        return _in_json(text, spot)
    if "urlencoded" in media_type:
        return quote(text, safe="", errors="replace")
    if re.search("xml|html", media_type) or (not media_type and _STARTS_AS_XML.match(written)):
        return html.escape(text)
    return text


def check_rendered(args: Mapping[str, Json]) -> None:
    """Raises `Refused` for a body that is declared as JSON and is none."""
    if args.get("body") and _ONE_JSON_VALUE.match(_media_type(args)):
        try:
            json.loads(args["body"])
        except (ValueError, RecursionError) as error:
            raise Refused(f"Once rendered, `body` is not JSON: {error}. Correct it, or use `json`.") from None


def _media_type(args: Mapping[str, Json]) -> str:
    headers = {name.lower(): value for name, value in (args.get("headers") or {}).items()}
    return str(headers.get("content-type") or args.get("content_type") or "").lower()


def _in_json(text: str, spot: Spot) -> str:
    quotes_before = re.sub(r"\\.", "", spot.before).count('"')
    if quotes_before % 2:  # Inside the author's own string.
        return json.dumps(text)[1:-1]
    if spot.is_json or _JSON_NUMBER.fullmatch(text):
        return text or "null"
    return json.dumps(text)
