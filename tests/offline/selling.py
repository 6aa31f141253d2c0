"""Short ways to declare products and to read the model's answer."""

import textwrap

from offline.project import BOTH, Declared, Project
from storeplan.manifest.load import load
from storeplan_providers.model.catalogue import Catalogue, Product
from storeplan_providers.model.products import catalogue
from storeplan_providers.model.stores import STORES

SUBSCRIPTION = "type: subscription\ngroup: Pro\nperiod: P1M\n"
COINS = "type: consumable\n"


def declare_product(project: Project, body: str, kind: str = SUBSCRIPTION, stores: str = BOTH) -> Declared:
    """The product is `pro`. With both stores, the body's first line is line 8."""
    block = textwrap.indent(f"{textwrap.dedent(body).strip()}\n{kind}", "    ")
    return project.app(f"products:\n  pro:\n{block}", stores)


def sold(project: Project, store: str, app: str = "tide") -> Catalogue:
    found = catalogue(load(project.folder), app, STORES[store])
    assert found is not None
    return found


def product(project: Project, store: str, key: str = "pro", app: str = "tide") -> Product:
    (only,) = (each for each in sold(project, store, app).products if each.key == key)
    return only


def amounts(project: Project, store: str, key: str = "pro", app: str = "tide") -> dict[str, str]:
    pricing = product(project, store, key, app).pricing
    return pricing.table().value if pricing else {}


def values(fields) -> dict[str, object]:
    return {name: declared.value for name, declared in fields.items()}
