"""The calls that the RevenueCat sandbox takes, each with its query and the JSON Schema of its body."""

import re
from dataclasses import dataclass

from storeplan_sandbox.wire import Json

ROOT = "/v2/projects"
PAGE_SIZE, PAGE_MAX = 20, 100
LINKS_MAX = 50
METADATA_MAX = 4000

# Each kind of object, with the start of its ids.
PREFIXES = {"app": "app", "product": "prod", "entitlement": "entl", "offering": "ofrng", "package": "pkge"}
# Each type of app, with the field that names it in its store.
STORES = {
    "app_store": "bundle_id",
    "mac_app_store": "bundle_id",
    "play_store": "package_name",
    "amazon": "package_name",
}


def _text(most: int, *also: str) -> Json:
    return {"type": ["string", *also], "minLength": 1, "maxLength": most}


def _object(required: str = "", /, **properties: Json) -> Json:
    return {"type": "object", "required": required.split(), "properties": properties, "additionalProperties": False}


def _links(name: str, item: Json) -> Json:
    return _object(name, **{name: {"type": "array", "minItems": 1, "maxItems": LINKS_MAX, "items": item}})


_ID, _KEY, _NAME = _text(255), _text(200), _text(1500)
_METADATA = {"type": ["object", "null"]}
_SECRETS = {
    "app_store": "shared_secret subscription_private_key subscription_key_id subscription_key_issuer "
    "app_store_connect_api_key app_store_connect_api_key_id app_store_connect_api_key_issuer "
    "app_store_connect_vendor_number",
    "mac_app_store": "shared_secret",
    "amazon": "shared_secret",
}


def _stores(new: bool) -> Json:
    return {
        store: _object(
            name if new or store == "play_store" else "",
            **{name: _text(256)} | dict.fromkeys(_SECRETS.get(store, "").split(), _text(4500)),
        )
        for store, name in STORES.items()
    }


_NEW_APP = _object("name type", name=_text(255), type={"enum": list(STORES)}, **_stores(new=True))
_NEW_PRODUCT = _object(
    "store_identifier app_id type",
    store_identifier=_KEY,
    app_id=_ID,
    type={"enum": ["subscription", "one_time", "consumable", "non_consumable", "non_renewing_subscription"]},
    display_name=_text(1500, "null"),
    title=_text(1500, "null"),
    # Only products of the Test Store, which the sandbox lacks, can have one.
    subscription={"type": "null"},
)
_PRODUCT_IDS = _links("product_ids", _ID)
_CRITERIA = {"enum": ["all", "google_sdk_lt_6", "google_sdk_ge_6"]}
_PRODUCTS = _links(
    "products", _object("product_id eligibility_criteria", product_id=_ID, eligibility_criteria=_CRITERIA)
)
# The spec makes both optional, and the live API has been reported to want both.
_PACKAGE = _object("display_name position", display_name=_NAME, position={"type": "integer", "minimum": 1})
_OFFERING = _object(display_name=_NAME, is_current={"type": "boolean"}, metadata=_METADATA)


def _keyed(**more: Json) -> Json:
    return _object("lookup_key display_name", lookup_key=_KEY, display_name=_NAME, **more)


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    verb: str
    template: str
    # The kind that is acted on, and the method of `ProjectHandlers` that does it.
    kind: str
    action: str
    body: Json | None = None
    expand: tuple[str, ...] = ()

    @property
    def parameters(self) -> set[str]:
        names = {"limit", "starting_after"} if self.action in ("page", "projects", "linked") else set()
        names |= {"app_id"} if (self.kind, self.action) == ("product", "page") else set()
        return names | ({"expand"} if self.expand else set())


def _standard(kind: str, new: Json, update: Json | None, *expand: str, under: str = "") -> list[Operation]:
    many, one = f"{ROOT}/{{project_id}}{under}/{kind}s", f"{ROOT}/{{project_id}}/{kind}s/{{{kind}_id}}"
    return [
        Operation("GET", many, kind, "page", expand=tuple(f"items.{name}" for name in expand)),
        Operation("POST", many, kind, "create", new),
        Operation("GET", one, kind, "get", expand=expand),
        Operation("DELETE", one, kind, "delete"),
        *([Operation("POST", one, kind, "update", update)] if update else []),
    ]


def _linking(kind: str, attach: Json) -> list[Operation]:
    one = f"{ROOT}/{{project_id}}/{kind}s/{{{kind}_id}}"
    return [
        Operation("GET", f"{one}/products", kind, "linked"),
        Operation("POST", f"{one}/actions/attach_products", kind, "attach", attach),
        Operation("POST", f"{one}/actions/detach_products", kind, "detach", _PRODUCT_IDS),
    ]


OPERATIONS = (
    Operation("GET", ROOT, "project", "projects"),
    *_standard("app", _NEW_APP, _object(name=_text(255), **_stores(new=False))),
    *_standard("product", _NEW_PRODUCT, None, "app"),
    *_standard("entitlement", _keyed(), _object("display_name", display_name=_NAME), "product"),
    *_standard("offering", _keyed(metadata=_METADATA), _OFFERING, "package", "package.product"),
    *_standard("package", _keyed(position={"type": "integer"}), _PACKAGE, "product", under="/offerings/{offering_id}"),
    *_linking("entitlement", _PRODUCT_IDS),
    *_linking("package", _PRODUCTS),
)

_ROUTES = [(each, re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", each.template))) for each in OPERATIONS]


def route(verb: str, path: str) -> tuple[Operation, dict[str, str]] | None:
    for operation, pattern in _ROUTES:
        if operation.verb == verb and (match := pattern.fullmatch(path)):
            return operation, match.groupdict()
    return None
