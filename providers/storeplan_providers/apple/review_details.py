"""The details for App Review and for beta review: a contact that Apple takes only whole, and a demo account."""

from collections.abc import Mapping
from dataclasses import replace

from storeplan.api import Block, Field, Job, Json, Secret, Seen, Text, Want
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.records import Record
from storeplan_providers.apple.view import AppleView

CONTACT = ("first_name", "last_name", "phone", "email")


def lacking_for_review(values: Mapping[str, Json]) -> list[str]:
    """The fields that a review needs, and that these values leave empty."""
    needed = (*CONTACT, "demo_user") if values.get("demo_required") else CONTACT
    return [name for name in needed if not values.get(name)]


class ReviewDetails(Record):
    block: str  # Where they stand in a manifest.
    in_every_update = CONTACT
    fields = (
        Field("first_name", "contactFirstName", "review contact's first name"),
        Field("last_name", "contactLastName", "review contact's last name"),
        Field("phone", "contactPhone", "review contact's phone"),
        Field("email", "contactEmail", "review contact's e-mail"),
        Field("demo_user", "demoAccountName"),
        Secret("demo_password", "demoAccountPassword", goes_with="demo_user"),
        Field("demo_required", "demoAccountRequired", "demo account required"),
        Text("notes", "notes", "review notes"),
    )

    async def earlier(self, view: AppleView, want: Want) -> Row | None:
        """The details whose contact carries over to new ones."""
        return None

    def values(self, row: Row) -> dict[str, Json]:
        """Until somebody has filled in the details, whether a demo account is required is Apple's guess."""
        values = super().values(row)
        return values if any(values[name] for name in CONTACT) else values | {"demo_required": None}

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen = await super().observe(view, want)
        if not (seen.values.get("demo_required") and seen.values.get("demo_user")):
            seen = seen.with_per_field(unset=seen.per_field.unset | {"demo_required"})
        coming = await self._contact(view, want) | want.values
        missing = [name for name in CONTACT if not coming.get(name)]
        if not missing or isinstance(seen.gate, Block):
            return seen
        reason = "Apple takes review details only with the contact's first name, last name, phone and e-mail."
        return replace(seen, gate=Block(reason, f"Add to `{self.block}`: {', '.join(missing)}."))

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        """Every request has the whole contact. A part that is not changing is sent as the store has it."""
        row, along = (await self.locate(view, job.want)).row, await self._contact(view, job.want)
        if row is None or self.values(row)["demo_required"] is None:
            # Left out, this may default to true, and then nothing can be submitted without an account.
            along["demo_required"] = bool(job.values.get("demo_user") and job.values.get("demo_password"))
        return await super().apply(view, replace(job, values={**along, **job.values}))

    async def _contact(self, view: AppleView, want: Want) -> dict[str, Json]:
        row = (await self.locate(view, want)).row or await self.earlier(view, want)
        stored = self.values(row) if row else {}
        return {name: stored[name] for name in CONTACT if stored.get(name)}
