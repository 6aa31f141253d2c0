"""Subscriptions and their groups."""

from storeplan_sandbox.apple import errors
from storeplan_sandbox.apple.documents import Change
from storeplan_sandbox.apple.rules import availability, catalog, offers, subscription_prices
from storeplan_sandbox.apple.rules.product_versions import Versioned
from storeplan_sandbox.apple.rules.products import AppleProducts
from storeplan_sandbox.apple.store import AppleStore, Row
from storeplan_sandbox.wire import Json


class SubscriptionGroups(Versioned):
    def _check_name(self, store: AppleStore, row: Row, name: str | None) -> None:
        groups = store.related(store.one(row, "app"), "subscriptionGroups")
        if store.settings.unique_group_names and any(g is not row and g["referenceName"] == name for g in groups):
            detail = "This name is already being used by another subscription group of this app."
            raise errors.invalid("referenceName", detail, "INVALID.DUPLICATE")

    def create(self, store: AppleStore, row: Row) -> None:
        self._check_name(store, row, row["referenceName"])
        super().create(store, row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        self._check_name(store, row, change.attrs.get("referenceName"))
        super().update(store, row, change)

    def delete(self, store: AppleStore, row: Row) -> None:
        if store.related(row, "subscriptions"):
            raise errors.state("A subscription group that has subscriptions cannot be deleted.")
        super().delete(store, row)


class AppleSubscriptions(AppleProducts):
    def check(self, store: AppleStore, row: Row, attrs: Json) -> None:
        super().check(store, row, attrs)
        if (attrs.get("groupLevel", 1) or 0) < 1:
            raise errors.invalid("groupLevel", "The level must be 1 or more.")
        period = row["subscriptionPeriod"]
        if catalog.approved(row) and attrs.get("subscriptionPeriod", period) != period:
            detail = "The duration of an approved subscription cannot be changed."
            raise errors.invalid("subscriptionPeriod", detail, "INVALID.UNMODIFIABLE")

    def create(self, store: AppleStore, row: Row) -> None:
        catalog.fill(row, groupLevel=1)
        super().create(store, row)

    def update(self, store: AppleStore, row: Row, change: Change) -> None:
        prices, trials = change.members.get("prices"), change.members.get("introductoryOffers")
        replace_trials = store.settings.inline_intro_offers == "replace"
        if trials is not None and store.settings.inline_intro_offers == "refuse":
            raise errors.invalid_link("introductoryOffers", "Introductory offers must be created one by one.")
        if store.settings.inline_intro_offers == "ignore":
            trials = None
        if change.members.get("promotionalOffers"):
            # The spec allows the offer here, but not the prices that it needs.
            raise errors.invalid_link("promotionalOffers", "A promotional offer needs prices. Create it on its own.")
        if prices is not None:
            subscription_prices.check_inline(store, row, prices)
        if trials is not None:
            kept = [] if replace_trials else store.related(row, "introductoryOffers")
            offers.check_introductory(store, row, trials, kept)
        super().update(store, row, change)
        if prices is not None:
            subscription_prices.write_inline(store, row, prices)
        if trials is not None:
            store.attach(row, "introductoryOffers", trials, replace_trials)

    def detach(self, store: AppleStore, row: Row, name: str, ids: list[str]) -> None:
        members = {member.id: member for member in store.related(row, name)}
        if not members.keys() >= set(ids):
            raise errors.invalid_link(name, f"Not every resource is one of this subscription's {name}.")
        chosen = [members[member_id] for member_id in set(ids)]
        if name == "prices":
            subscription_prices.withdraw(store, row, chosen)
        else:
            for offer in chosen:
                store.remove(offer)

    def related(self, store: AppleStore, row: Row, name: str) -> list[Row]:
        if name == "subscriptionAvailability":
            return availability.as_old(store, row)
        return super().related(store, row, name)
