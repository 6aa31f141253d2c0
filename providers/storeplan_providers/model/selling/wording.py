"""The text of products and groups, locale by locale."""

from collections.abc import Mapping, Sequence

from storeplan.api import Declared, Map, tidy
from storeplan_providers.model.catalogue import Wording
from storeplan_providers.model.listing import Listing, Locale
from storeplan_providers.model.selling.layers import Layers
from storeplan_providers.model.stores import APPLE
from storeplan_providers.model.text import ONE_LINE, Rule

REFERENCE_NAME = {"reference_name": Rule(64, form=ONE_LINE, clearable=False)}
PRODUCT_TEXT = {
    "apple": {"name": Rule(30, least=2, form=ONE_LINE, clearable=False), "description": Rule(55, clearable=False)},
    "play": {"name": Rule(55, form=ONE_LINE, clearable=False), "description": Rule(200)},
}
GROUP_TEXT = {"name": Rule(form=ONE_LINE, clearable=False), "app_name": Rule(30, form=ONE_LINE)}
_APPLE_ADVISED_DESCRIPTION = 45
_BENEFIT = 40


def group_wording(group: Layers) -> dict[str, Wording]:
    return {
        code: Wording(locale.origin, locale.key, group.texts.fields(locale.blocks(), GROUP_TEXT, code))
        for code, locale in _locales(group).items()
    }


def product_wording(members: Sequence[Layers]) -> dict[str, Wording]:
    """Several members are the plans of one Play product, which has one text for them all."""
    first = members[0]
    voices: dict[str, list[Locale]] = {}
    for member in members:
        for code, locale in _locales(member).items():
            voices.setdefault(code, []).append(locale)
    shared = {id(block) for member in members for block in member.blocks[0].child("locales").values()}
    wording, rules = {}, PRODUCT_TEXT[first.store.key]
    for code, locales in voices.items():
        blocks = locales[0].blocks() if len(locales) == 1 else _agreed(first, locales, shared)
        fields = first.texts.fields(blocks, rules, code)
        if first.store is APPLE:
            _advise(first, fields, code)
        elif saying := [block for block in blocks if "benefits" in block]:
            fields["benefits"] = _benefits(first, saying[-1])
        if fields:
            wording[code] = Wording(locales[0].origin, locales[0].key, fields)
    return wording


def _locales(layers: Layers) -> Mapping[str, Locale]:
    """`locales` has the shape of a listing's, and its codes follow the same rules."""
    block, others = layers.stack[0]
    app = Map(block.origin)
    app.put("listing", block, block.origin)
    app.update(dict.fromkeys(other.key for other in others))
    return Listing(app, layers.store, (), layers.found).locales


def _agreed(layers: Layers, locales: Sequence[Locale], shared: set[int]) -> list[Map]:
    """The blocks of several plans of one Play product, weakest first.

    A text for Play alone beats a text for both stores. Two texts of the same strength have to be equal.
    """
    blocks = sorted((block for locale in locales for block in locale.blocks()), key=lambda each: id(each) not in shared)
    for key in ("name", "description", "benefits"):
        saying = [block for block in blocks if key in block]
        for block in saying:
            last = saying[-1]
            if (id(block) in shared) == (id(last) in shared) and block[key] != last[key]:
                message = f"`{key}` differs from {block.at[key]}, and the two are plans of one product on Google Play."
                remedy = f"Say once what it is called there: `play: {{{key}: …}}` in this locale."
                layers.found.error("plans-disagree", message, last.at[key], remedy)
    return blocks


def _advise(layers: Layers, fields: Mapping[str, Declared], code: str) -> None:
    text, origin = fields.get("description") or ("", layers.origin)
    if _APPLE_ADVISED_DESCRIPTION < len(text or "") <= (PRODUCT_TEXT["apple"]["description"].limit or 0):
        message = f"`description` for {code} has {len(text)} characters. Apple's help says 45, and its API 55."
        layers.found.warn("maybe-too-long", message, origin, "Shorten it if the store refuses it.")


def _benefits(layers: Layers, block: Map) -> Declared:
    benefits = [(tidy(str(text)), origin) for text, origin in block.listed("benefits")]
    for text, origin in benefits:
        if len(text) > _BENEFIT:
            message = f"This benefit has {len(text)} characters, and Google Play is believed to take {_BENEFIT}."
            layers.found.warn("maybe-too-long", message, origin, "Shorten it if the store refuses it.")
    return Declared([text for text, _ in benefits], block.at["benefits"])
