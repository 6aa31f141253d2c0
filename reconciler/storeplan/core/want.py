"""What a manifest asks for, one resource at a time."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict, TypeVar, cast

from storeplan.core.diagnostic import Diagnostic, Origin

# Anything that JSON can hold. Plans, the journal and the stores all speak it.
Json = Any


class WantOptions(TypedDict):
    """The base of each kind's own options: what a manifest declares, but what is never compared with the store.

        class InviteOptions(WantOptions):
            email: str
            first_name: NotRequired[str]

        want = want.with_options(InviteOptions(email=email))
        email = want.options_as(InviteOptions)["email"]

    Options are plain JSON, because they go into the digest of a saved plan and into the state. So renaming a key, or
    adding one that is always there, makes saved plans stale.
    """


OptionsT = TypeVar("OptionsT", bound=WantOptions)


class Declared(NamedTuple):
    """A field's value and where it was written. `None` clears the field; an unmanaged field is not declared at all."""

    value: Json
    origin: Origin


@dataclass(frozen=True, slots=True)
class Want:
    """One resource as the manifest declares it.

    The address is `APP/STORE/…` and is made of stable keys, never store ids. `key` gives the kind those same keys by
    name (`{"platform": "ios", "locale": "de-DE"}`), so that nothing has to take an address apart.
    """

    kind: str
    address: str
    origin: Origin
    fields: Mapping[str, Declared]
    key: Mapping[str, str] = field(default_factory=dict)
    # How to make a change, and the defaults that only a create uses. Use `with_options` and `options_as`.
    options: WantOptions = field(default_factory=WantOptions)
    reconvert: bool = False  # This run was asked to derive afresh what a store converts, such as prices.
    resend: bool = False  # This run was asked to send the fields that cannot be read back.
    # Fields that follow from the other fields and the options. They are left out of a saved plan's digest.
    implied: tuple[str, ...] = ()
    # The provider's own reading of the declaration, with its lines. It is never compared or stored.
    source: object = field(default=None, compare=False, repr=False)
    # Why it must not reach customers yet, as far as is known offline. Its kind decides which changes that stops.
    hold: Diagnostic | None = None

    @property
    def values(self) -> dict[str, Json]:
        return {name: declared.value for name, declared in self.fields.items()}

    def with_options(self, options: WantOptions) -> "Want":
        """A copy with these options in place of any that it had."""
        return replace(self, options=options)

    def options_as(self, form: type[OptionsT]) -> OptionsT:
        """The options, as the type that its kind declares them with. A want from `Kind.survey` may have none."""
        return cast(OptionsT, self.options)


@dataclass(frozen=True, slots=True)
class Target:
    """One app on one store: the unit of reading, locking and evidence."""

    app: str
    store: str
    identifier: str  # The bundle id or package name.
    origin: Origin
    wants: tuple[Want, ...] = ()
    account: str = ""  # Picks the credential variables; empty for the default ones.
    scope: str = ""  # What the app shares with others, such as a project, if the manifest names it.

    @property
    def address(self) -> str:
        return f"{self.app}/{self.store}"


@dataclass(frozen=True, slots=True)
class Pulled:
    """One resource as `pull` read it. Its media are at absolute paths, which last only until the writer returns."""

    want: Want
    values: dict[str, Json]
