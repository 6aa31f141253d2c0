"""The detail of a field of the shape `prices`: a row for each territory that moves.

Amounts are text such as `"39.99 USD"`. A row may leave out the keys from `end` on.

territory      `*` stands for all others, and then `new` is a rule in words
old, new       What a new customer pays today, and afterwards. Null for a first price, and for one that is withdrawn
start          Null for "at once"
asked          The manifest's amount, where the store has no such price point
declared       Whether the manifest names the territory itself
end            The first day on which a sale or an offer no longer holds
existing       `keep` or `migrate`: whether those who subscribe already get the new price
older          Older prices whose subscribers are moved too
older_unknown  Subscribers are moved, and the store does not tell all that they pay
replaces       What was scheduled and is taken back, in words
usual          For an offer or a sale, what the same time costs at the regular price
sale           The name of the sale
"""

from collections.abc import Iterable

from storeplan.core.change import FieldChange, FieldShape
from storeplan.core.want import Json

_UNSAID: Json = {
    "end": None,
    "existing": None,
    "older": [],
    "older_unknown": False,
    "replaces": None,
    "usual": None,
    "sale": None,
}


def price_rows(fields: Iterable[FieldChange]) -> list[Json]:
    """Of all these fields, each with every key and with the name of its `field`."""
    priced = (each for each in fields if each.shape == FieldShape.PRICES)
    return [{"field": each.name, **_UNSAID, **row} for each in priced for row in each.detail or ()]
