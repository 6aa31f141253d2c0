"""Whether a product has all that a review needs, and the state in which an apply leaves it."""

from collections import defaultdict

from storeplan.api import Job, Reviewed, Want
from storeplan_providers.apple import jsonapi, states
from storeplan_providers.apple.products.shop import Owner
from storeplan_providers.apple.view import AppleView

_NEEDED = {"locale": "`locales`", "price": "`price`", "screenshot": "`review.screenshot`"}


def parts(view: AppleView, address: str) -> dict[str, list[Want]]:
    """What the manifest declares below a product or group for its review, by the first word of the path."""

    def index() -> dict[str, dict[str, list[Want]]]:
        found: dict[str, dict[str, list[Want]]] = defaultdict(dict)
        for want in view.target.wants:
            words = want.address.split("/")  # Such as APP/apple/product/KEY/locale/de-DE.
            if len(words) > 4 and view.kinds[want.kind].how_reviewed(want) is Reviewed.WITH_ITEM:
                found["/".join(words[:4])].setdefault(words[4], []).append(want)
        return found

    return view.kept("parts", index).get(address, {})


def undeclared(view: AppleView, address: str) -> list[str]:
    return [name for part, name in _NEEDED.items() if part not in parts(view, address)]


def report_state(view: AppleView, job: Job, owner: Owner) -> None:
    """Apple takes every write for a product that it then calls incomplete, and never says why."""

    async def describe() -> str:
        row = await jsonapi.fetch(view.reader, owner.made.path)
        state = str((row and row["state"]) or "unknown")
        text = f"Its state on the App Store is now “{state.replace('_', ' ').capitalize()}”."
        lacking = undeclared(view, owner.address) if state == states.PRODUCT_INCOMPLETE else []
        return f"{text} A review also needs {' and '.join(lacking)}." if lacking else text

    if "product" in job.want.key:
        job.steps.report(owner.address, describe)
