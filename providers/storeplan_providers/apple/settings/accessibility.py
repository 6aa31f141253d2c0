"""Accessibility declarations. A change goes into a draft, and publishing that is a change of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from storeplan.api import (
    CREATE_REMOVABLE,
    REVERSIBLE,
    SET,
    Approval,
    Block,
    Field,
    Job,
    Json,
    Kind,
    Landing,
    Later,
    Layout,
    Ordering,
    PerField,
    Pulled,
    PulledApp,
    Reviewed,
    Seen,
    Target,
    Undo,
    Values,
    Want,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.records import Home, Place, Record
from storeplan_providers.apple.settings.vocabulary import DEVICES, FEATURES
from storeplan_providers.apple.versions import latest
from storeplan_providers.apple.view import AppleView

_WIRE = {name: "supports" + name.title().replace("_", "") for name in FEATURES}


async def _home(view: AppleView, want: Want, state: str) -> Home:
    home = await Home.of_app(
        view, AccessibilityDeclaration.type, {"deviceFamily": want.key["device"].upper()}, CREATE_REMOVABLE
    )
    return replace(home, only=lambda row: row["state"] == state)


async def _draft_and_published(view: AppleView, want: Want) -> tuple[Row | None, Row | None]:
    return await (await _home(view, want, "DRAFT")).find(), await (await _home(view, want, "PUBLISHED")).find()


def _supported(row: Row | None, declared: Mapping[str, Json] | None = None) -> list[str]:
    """The features that a declaration claims, or would claim with the `declared` values laid over it."""
    return [name for name, wire in _WIRE.items() if (declared or {}).get(name, row and row[wire])]


def _arrange(app: PulledApp, target: Target, pulled: Sequence[Pulled]) -> None:
    """A declaration that claims nothing still gets its block. A published label becomes `publish: true` there."""
    devices: Values = {}
    for each in pulled:
        block = devices.setdefault(each.want.key["device"], {})
        block |= {"publish": True} if each.want.kind == AccessibilityLabel.name else each.values
    if devices:
        app.add(target, {"apple": {"accessibility": devices}})


class AccessibilityDeclaration(Record):
    name, label, type = "apple.accessibility", "accessibility declaration", "accessibilityDeclarations"
    address_form = "accessibility/DEVICE"
    layout = Layout("apple/accessibility/{device}", arrange=_arrange)
    reviewed = Reviewed.NO
    undo = REVERSIBLE
    contracts = (CREATE_REMOVABLE, SET)
    # A feature that is left out reads back as false.
    fields = tuple(
        Field(name, wire, f"{name.replace('_', ' ')} in the draft", same_as=lambda value: value or None)
        for name, wire in _WIRE.items()
    )

    async def locate(self, view: AppleView, want: Want) -> Place:
        home, (draft, published) = await _home(view, want, "DRAFT"), await _draft_and_published(view, want)
        if draft or not published:
            return Place(draft, Landing.LIVE, home)
        carried = {wire: bool(published[wire]) for wire in _WIRE.values()}
        return Place(published, Landing.LIVE, home, required=carried, locked=True)

    async def survey(self, view: AppleView) -> list[Want]:
        wants = (view.want(self.name, f"accessibility/{device}", device=device) for device in DEVICES)
        return [want for want in wants if any(await _draft_and_published(view, want))]


@dataclass(frozen=True)
class _Features(Field):
    """The features that the published label claims, which may be none.

    Publishing never needs `overwrite`. If someone else's value is replaced, the change to the declaration asks for
    that.
    """

    needs: Approval | None = Approval.PUBLISH

    def fills(self, live: Json, wanted: Json) -> bool:
        return True


class AccessibilityLabel(Kind[AppleView]):
    name, label = "apple.accessibility_label", "published accessibility label"
    address_form = "accessibility/DEVICE/label"
    layout = Layout(arrange=_arrange)
    reviewed = Reviewed.NO
    undo = Undo(never="A published declaration stays until another is published.")
    fields = (_Features("features"),)

    async def observe(self, view: AppleView, want: Want) -> Seen:
        (draft, published), device = await _draft_and_published(view, want), want.key["device"]
        declaration = view.address(f"accessibility/{device}")
        declared = view.wants[declaration].values if declaration in view.wants else {}
        live = _supported(published) if published else None
        # If the label already says all that the manifest does, a draft is someone else's, and is not published.
        wanted = live if live == _supported(published, declared) else _supported(draft or published, declared)
        seen = Seen(
            {"features": live},
            Landing.LIVE,
            per_field=PerField(resolved={"features": wanted}),
            order=Ordering(after=(declaration,)),
        )
        if (await latest(view, DEVICES[device]))[1]:
            return seen
        reason = f"Apple publishes a declaration only once the app is released on {DEVICES[device]}."
        return replace(seen, gate=Block(reason, "Apply again after the release.", waiting_helps=True))

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        draft, _ = await _draft_and_published(view, job.want)
        if draft is None:
            raise Later("The store does not show the draft that was to be published. Run this again.")
        row = await jsonapi.patch_once(
            view.reader, job.steps, draft, {"publish": True}, lambda now: now["state"] == "PUBLISHED"
        )
        return {"features": _supported(row)}

    async def survey(self, view: AppleView) -> list[Want]:
        """Leaves out a label whose draft differs from it, because `publish: true` would then publish that draft."""
        wants = []
        for device in DEVICES:
            want = view.want(self.name, f"accessibility/{device}/label", device=device)
            draft, published = await _draft_and_published(view, want)
            if published and _supported(published) == _supported(draft or published):
                wants.append(want)
        return wants
