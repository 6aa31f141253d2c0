"""The two files by which a site tells devices that its links may open the app."""

import re
from collections.abc import Mapping

from storeplan.api import Diagnostics, Json, Map
from storeplan_providers.model.stores import STORES

_FINGERPRINT = re.compile(r"[0-9A-F]{64}")


def app_links(web: Map, identifiers: Mapping[str, str], found: Diagnostics) -> dict[str, Json]:
    """Each file's content by its path in the site."""
    files = {}
    for store, name, needs, content in (
        ("apple", "apple-app-site-association", "team_id", _association),
        ("play", "assetlinks.json", "fingerprints", _statements),
    ):
        if store not in web:
            continue
        block = web[store]
        if store not in identifiers:
            message = f"`{name}` needs the app's `{store}.{STORES[store].id_key}`."
            found.error("no-identifier", message, web.at[store], f"Add that, or remove `web.{store}`.")
        elif needs in block:
            files[f".well-known/{name}"] = content(block, identifiers[store], found)
        elif not block.faulty:
            found.error("missing-key", f"`{name}` needs `{needs}`.", web.at[store], f"Add it, or remove `web.{store}`.")
    return files


def _association(block: Map, bundle_id: str, found: Diagnostics) -> Json:
    app = f"{block['team_id']}.{bundle_id}"
    # The first match counts, so what is left out has to come first.
    components: list[Json] = [{"/": path, "exclude": True} for path, _ in block.listed("exclude")]
    components += [{"/": path} for path, _ in block.listed("paths")] or [{"/": "/*"}]
    links = {"applinks": {"details": [{"appIDs": [app], "components": components}]}}
    return links | ({"webcredentials": {"apps": [app]}} if block.get("passwords") else {})


def _statements(block: Map, package: str, found: Diagnostics) -> Json:
    fingerprints = []
    for written, origin in block.listed("fingerprints"):
        digits = re.sub(r"^SHA-?256|[:\s]", "", written.strip().upper())
        if _FINGERPRINT.fullmatch(digits):
            fingerprints.append(":".join(re.findall("..", digits)))
        else:
            what = "a SHA-1 fingerprint" if len(digits) == 40 else "not 32 pairs of hex digits"
            remedy = "Copy the SHA-256 fingerprint of the app signing key from Play Console."
            found.error("bad-value", f"This is {what}.", origin, remedy)
    relations = ["handle_all_urls", *(["get_login_creds"] if block.get("passwords") else [])]
    target = {"namespace": "android_app", "package_name": package}
    return [
        {
            "relation": [f"delegate_permission/common.{each}" for each in relations],
            "target": target | {"sha256_cert_fingerprints": list(dict.fromkeys(fingerprints))},
        }
    ]
