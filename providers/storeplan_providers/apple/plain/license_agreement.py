"""An app's own licence agreement, which replaces Apple's standard one in the territories that it names."""

from collections.abc import Mapping
from pathlib import Path

from storeplan.api import (
    CREATE_REMOVABLE,
    REVERSIBLE,
    SET,
    Declared,
    Field,
    Job,
    Json,
    Kind,
    Landing,
    Layout,
    Manifest,
    Map,
    PerField,
    Plain,
    Reviewed,
    Seen,
    Step,
    Text,
    Want,
    bad_input,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.products.availability import all_territories, store_currencies
from storeplan_providers.apple.records import Home
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.markets import confirm_territories
from storeplan_providers.model.selling.places import sold_by
from storeplan_providers.model.stores import APPLE
from storeplan_providers.model.territories import from_apple_code, to_apple_code


def _in_order(territories: Json) -> Json:
    return sorted(set(territories)) if isinstance(territories, list) else territories


class LicenseAgreement(Plain, Kind[AppleView]):
    name, label = "apple.license_agreement", "licence agreement"
    address_form = "license-agreement"
    layout = Layout("apple/license_agreement")
    reviewed = Reviewed.WITH_VERSION
    undo = REVERSIBLE
    contracts = (CREATE_REMOVABLE, SET)
    fields = (Text("text", title="licence text"), Field("territories", same_as=_in_order))

    def read(self, manifest: Manifest, field: Field, block: Map, key: str) -> Declared | None:
        """Territories become a list of codes, or `{"except": CODES}`, which only the store can make into a list."""
        if field.name == "text":
            text = super().read(manifest, field, block, key)
            if text is None or text.value is None:
                remedy = "Give it text. To go back to Apple's standard agreement, use App Store Connect."
                raise bad_input("cannot-clear", "A licence agreement cannot be empty.", block.at[key], remedy)
            return text
        if block[key] == []:
            raise bad_input("bad-value", "`territories` is empty.", block.at[key], "Name one or more, or write `all`.")
        if isinstance(block[key], list):
            return Declared(_codes(manifest, block, key), block.at[key])
        return Declared({"except": _codes(manifest, block.child(key), "except")}, block.at[key])

    async def observe(self, view: AppleView, want: Want) -> Seen:
        row, resolved = await (await _home(view)).find(), {}
        if "territories" in want.fields:
            await _confirm(view, want.fields["territories"])
            resolved["territories"] = await _meant(view, want.values["territories"])
        values = await _values(view, row) if row else {}
        return Seen(values, Landing.LIVE, exists=row is not None, per_field=PerField(resolved=resolved))

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        home = await _home(view)
        attributes = {"agreementText": job.values["text"]} if "text" in job.values else {}
        links = {}
        if "territories" in job.values:
            ids = [to_apple_code(code) for code in job.values["territories"]]
            links["territories"] = jsonapi.links("territories", ids)

        row, was_there = await home.find(), True
        if row is None:
            row, was_there = await home.create(view, job.steps, "endUserLicenseAgreements", attributes, links)
        if was_there:
            row = jsonapi.row_of(await job.steps.send(Step(jsonapi.patch(row, attributes, links), SET)))
        home.rows.put(row)
        view.children(row, "territories").forget()
        return await _values(view, row)

    async def survey(self, view: AppleView) -> list[Want]:
        return [view.want(self.name, self.address_form)] if await (await _home(view)).find() else []

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        values = await super().pull(view, want, folder)
        if values.get("territories") == await _meant(view, {"except": []}):
            values["territories"] = "all"
        return values


def _codes(manifest: Manifest, block: Map, key: str) -> list[str]:
    codes = {sold_by(APPLE, str(name), origin, manifest.found, key == "except") for name, origin in block.listed(key)}
    return sorted(filter(None, codes))


async def _confirm(view: AppleView, declared: Declared) -> None:
    excepted = not isinstance(declared.value, list)
    named = declared.value["except"] if excepted else declared.value
    await confirm_territories(named, excepted, declared.origin, APPLE, (), lambda: store_currencies(view))


async def _home(view: AppleView) -> Home:
    app = await view.app()
    return Home(view.children(app, "endUserLicenseAgreement", single=True), "app", app, contract=CREATE_REMOVABLE)


async def _values(view: AppleView, row: Row) -> dict[str, Json]:
    return {"text": row["agreementText"], "territories": _short(await view.children(row, "territories").all())}


async def _meant(view: AppleView, declared: Json) -> list[str]:
    if isinstance(declared, list):
        return declared
    return [code for code in await all_territories(view) if code not in declared["except"]]


def _short(territories: list[Row]) -> list[str]:
    return sorted(from_apple_code(row.id) for row in territories)


KINDS = (LicenseAgreement(),)
