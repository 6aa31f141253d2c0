"""Fields that let people in, or take things away."""

from dataclasses import dataclass

from storeplan.api import Approval, Field, Json


@dataclass(frozen=True)
class Opening(Field):
    """A switch that gives more people access, so turning it on needs `publish`. Off counts as never set."""

    asks = (Approval.PUBLISH,)

    def canon(self, value: Json) -> Json:
        return value or None

    def approvals(self, live: Json, wanted: Json) -> set[Approval]:
        return {Approval.PUBLISH} if wanted else set()


@dataclass(frozen=True)
class Surplus(Field):
    """What the store has and should not. It is declared as empty, and removing it needs only `delete`."""

    needs: Approval | None = Approval.DELETE

    def canon(self, value: Json) -> Json:
        return sorted(value or ())

    def fills(self, live: Json, wanted: Json) -> bool:
        return True

    def between(self, before: Json, live: Json, after: Json) -> bool:
        return set(live) <= set(before)
