"""Product page tests: the test, its treatments, and their locales and media."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from storeplan.api import (
    CREATE_REMOVABLE,
    CREATE_UNIQUE,
    SET,
    Asset,
    Block,
    Field,
    Forbidden,
    Gate,
    Job,
    Json,
    Landing,
    Made,
    Refused,
    Seen,
    Skip,
    Want,
    asset_identity,
)
from storeplan_providers.apple.jsonapi import Row, Rows
from storeplan_providers.apple.marketing.parts import (
    APPROVED,
    Ending,
    Sets,
    below,
    including,
    parts_of,
    review_gate,
    surveyed,
)
from storeplan_providers.apple.marketing.vocabulary import MOST_TREATMENTS
from storeplan_providers.apple.media import Previews, Screenshots
from storeplan_providers.apple.records import Coded, Home, Place, Record, named_once, namesakes
from storeplan_providers.apple.versions import latest
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.apple_vocabulary import PLATFORMS

TREATMENTS, _LOCALES = "appStoreVersionExperimentTreatments", "appStoreVersionExperimentTreatmentLocalizations"
_ANEW = "To test something else, declare a test with another name."


def is_over(test: Row) -> bool:
    return test["state"] in ("STOPPED", "COMPLETED")


def is_running(test: Row) -> bool:
    """No state says so."""
    return bool(test["startDate"]) and not is_over(test)


async def experiments(view: AppleView) -> Rows:
    return view.children(await view.app(), "appStoreVersionExperimentsV2")


def treatments(view: AppleView, test: Row) -> Rows:
    return view.children(test, TREATMENTS, including(_LOCALES))


def treatment_locales(view: AppleView, treatment: Row) -> Rows:
    return view.children(treatment, _LOCALES)


async def experiment(view: AppleView, want: Want) -> Place:
    """The gate is that of its content. An open test comes before the ended ones of its name."""
    name, platform = want.key["test"], want.key["platform"]
    key = {"name": name, "platform": PLATFORMS[platform]}
    home = Home(await experiments(view), "app", await view.app(), key, CREATE_REMOVABLE)
    named = await home.held()
    rows = [row for row in named if not is_over(row)]
    if len(rows) == 1:
        return Place(rows[0], _gate(rows[0]), home)
    if named:
        over = Skip(f"The test has ended, and is left as it is. {_ANEW}")
        return Place(None, namesakes(len(rows), "open test", name) or over)
    if (await latest(view, platform))[1] is None:
        return Place(None, Block(f"A test needs a released {platform} version.", "Apply again after a release.", True))
    return Place(None, Landing.DRAFT, home)


def _gate(test: Row) -> Gate:
    if test["state"] != APPROVED and not is_running(test):
        return review_gate(f"test {test['name']}", test["state"], False)
    state = "running" if is_running(test) else "approved"
    return Block(f"The test {test['name']} is {state}, and cannot be changed.", _ANEW)


class Experiment(Ending, Record):
    name, label, type = "apple.test", "product page test", "appStoreVersionExperiments"
    address_form = "test/NAME"
    again = "One that has ended is not made again."
    contracts = (CREATE_REMOVABLE, SET)
    fields = (Coded("traffic", "trafficProportion", codes={f"{share}%": share for share in range(1, 101)}),)
    tells = True

    async def locate(self, view: AppleView, want: Want) -> Place:
        place = await experiment(view, want)
        if (row := place.row) and not row["startDate"]:
            # The share of traffic is no part of what is reviewed.
            gate = Landing.DRAFT if row["state"] == APPROVED else review_gate(f"test {row['name']}", row["state"], True)
            return replace(place, gate=gate)
        return replace(place, required={"trafficProportion": 50})

    async def create(self, view: AppleView, job: Job, home: Home, attributes: Mapping[str, Json]) -> Made[Row]:
        try:
            return await super().create(view, job, home, attributes)
        except Refused as refusal:
            other = await home.rows.first(lambda row: not row["startDate"] and not is_over(row), fresh=True)
            if refusal.status != 409 or other is None:
                raise
            reason = f"Apple takes no new test while {other['name']} has not started. {refusal}"
            raise Forbidden(Block(reason, "Apply again once it has started or is deleted.", True)) from None

    async def survey(self, view: AppleView) -> list[Want]:
        names = {wire: name for name, wire in PLATFORMS.items()}
        rows = named_once(row for row in await (await experiments(view)).all() if not is_over(row))
        return [
            view.want(self.name, f"test/{row['name']}", test=row["name"], platform=names[row["platform"]])
            for row in rows
        ]


class Treatment(Ending, Record):
    name, label, type = "apple.test_treatment", "treatment", TREATMENTS
    address_form = "test/NAME/treatment/NAME"
    contracts = (CREATE_REMOVABLE, SET)
    fields = (Field("icon", "appIconName"),)

    async def locate(self, view: AppleView, want: Want) -> Place:
        test, name = await experiment(view, want), want.key["treatment"]
        address, listed = view.address(f"test/{want.key['test']}"), (TREATMENTS, including(_LOCALES))
        place = await below(
            view, test.row, test.gate, address, listed, "appStoreVersionExperimentV2", {"name": name}, CREATE_REMOVABLE
        )
        held = [row["name"] for row in await place.home.rows.all()] if place.home else []
        if block := namesakes(held.count(name), "treatment", name):
            return Place(None, block)
        declared = {each.key.get("treatment") for each in parts_of(view, "test", want.key["test"])} - {None}
        others = [each for each in held if each not in declared]
        if not place.row and place.gate is Landing.DRAFT and len(declared) + len(others) > MOST_TREATMENTS:
            reason = f"A test takes {MOST_TREATMENTS} treatments, and the store also has {', '.join(others)}."
            return replace(place, gate=Block(reason, "Delete one in App Store Connect, or declare it instead."))
        return place

    async def survey(self, view: AppleView) -> list[Want]:
        async def of(test: Want) -> list[Row]:
            row = (await experiment(view, test)).row
            return named_once(await treatments(view, row).all()) if row else []

        return await surveyed(self.name, await Experiment().survey(view), of, "treatment")


class TreatmentLocale(Ending, Record):
    name, label, type = "apple.test_locale", "treatment locale", _LOCALES
    address_form = "test/NAME/treatment/NAME/LOCALE"
    contracts = (CREATE_UNIQUE,)
    fields = ()

    async def locate(self, view: AppleView, want: Want) -> Place:
        owner, key = await Treatment().locate(view, want), {"locale": want.key["locale"]}
        address = view.address(f"test/{want.key['test']}/treatment/{want.key['treatment']}")
        return await below(
            view, owner.row, owner.gate, address, (_LOCALES, {}), "appStoreVersionExperimentTreatment", key
        )

    async def survey(self, view: AppleView) -> list[Want]:
        async def of(owner: Want) -> list[Row]:
            row = (await Treatment().locate(view, owner)).row
            return await treatment_locales(view, row).all() if row else []

        return await surveyed(self.name, await Treatment().survey(view), of)


class _TreatmentSets(Ending, Sets):
    """Apple may start a treatment's locale with copies of the released version's media. They are nobody's work."""

    async def locale(self, view: AppleView, want: Want) -> Place:
        return await TreatmentLocale().locate(view, want)

    async def locales(self, view: AppleView) -> list[Want]:
        return await TreatmentLocale().survey(view)

    async def assets(self, view: AppleView, want: Want, rows: Sequence[Row]) -> list[Asset]:
        assets, files = await super().assets(view, want, rows), want.values.get("files") or ()
        wanted = {checksum for file in files for checksum in (file["checksum"], asset_identity(file))}
        unwanted = [each for each in assets if wanted.isdisjoint(each.checksums)]
        if "files" not in want.fields or not unwanted or not await self.only_copies(view, want.key, rows):
            return assets
        return [replace(each, state="leftover") if each in unwanted else each for each in assets]

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen, locale = await super().observe(view, want), await self.locale(view, want)
        if isinstance(locale.gate, Skip) or not want.fields:
            return seen
        if locale.row is None:
            # Even a set that is to be empty may then have files.
            return replace(seen, exists=False).with_order(depends_on=(self.locale_address(view, want),))
        rows = await self.held(view, locale.row, want.key["slot"])
        if self.field["files"].canon(seen.values["files"]) == self.field["files"].canon(want.values["files"]):
            return seen
        return seen.with_per_field(unset=frozenset(["files"] * await self.only_copies(view, want.key, rows)))

    async def only_copies(self, view: AppleView, key: Mapping[str, str], rows: Sequence[Row]) -> bool:
        released = rows and (await latest(view, key["platform"]))[1]
        if not released:
            return False
        locale = await view.children(released, "appStoreVersionLocalizations").having("locale", key["locale"])
        originals = {self.medium.asset(row, ()).checksums[0] for row in await self.held(view, locale, key["slot"])}
        return all(self.medium.asset(row, ()).checksums[0] in originals for row in rows)


class TreatmentScreenshots(_TreatmentSets, Screenshots):
    name, label, folder = "apple.test_screenshots", "treatment screenshots", "screenshots"
    address_form = "test/NAME/treatment/NAME/LOCALE/screenshots/SLOT"


class TreatmentPreviews(_TreatmentSets, Previews):
    name, label, folder = "apple.test_previews", "treatment previews", "previews"
    address_form = "test/NAME/treatment/NAME/LOCALE/previews/SLOT"


SETS = (TreatmentScreenshots(), TreatmentPreviews())
KINDS = (Experiment(), Treatment(), TreatmentLocale(), *SETS)
