"""The states that rules and waits name, checked offline.

A rule that compares `state` with a word that never occurs would never fire, and nobody would notice. That gets a
warning and no error, since a stored manifest has to keep planning.

Events once gave each store's own word as `state`, such as `NOT_APPROVED`. They now give one word for all stores, such
as `REJECTED`. A rule that names a store's word is migrated as it is read: see `StoreWords`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from storeplan.core.diagnostic import Diagnostics, Origin, did_you_mean
from storeplan.core.release import ReviewState, RolloutState
from storeplan.core.want import Json, Target
from storeplan.manifest.load import Manifest
from storeplan.manifest.tree import Map
from storeplan.plugins import identify, providers
from storeplan.rules.arguments import leaves
from storeplan.rules.templates import TemplateFault, is_template, template

# For each event that has a state: the words for all stores, and the topic of `status` that they translate.
_EVENTS: Mapping[str, tuple[Sequence[str], str]] = {
    "review.changed": (list(ReviewState), "review"),
    "rollout.changed": (list(RolloutState), "rollout"),
}
# Each attribute that has the word for all stores, and the one beside it that has the store's own.
_STORE_ATTRIBUTE = {"state": "store_state", "previous": "previous_store_state"}
# Marks an event in which only the store's own word has changed, as from ACCEPTED to PENDING_DEVELOPER_RELEASE.
ONLY_STORE_STATE = "only_store_state_changed"


@dataclass(frozen=True, slots=True)
class StoreWords:
    """The stores' own words for states that one rule compares with.

    Writing the shared word in their place would make the rule fire more often: one that releases a version on
    `PENDING_DEVELOPER_RELEASE` would also act on every approval in TestFlight. So the rule stays as it is written, and
    the event is shown to it with the store's word.
    """

    named: frozenset[str] = frozenset()
    as_state: frozenset[str] = frozenset()  # Those that it expects in `state` or `previous`.

    def concern(self, event: Json) -> bool:
        """A change of the store's word alone is news only to a rule that names the new word, or the one before."""
        attrs = event["attrs"]
        if event["name"] not in _EVENTS or not attrs.get(ONLY_STORE_STATE):
            return True
        return any(attrs.get(name) in self.named for name in _STORE_ATTRIBUTE.values())

    def translate(self, event: Json) -> Json:
        """The event as this rule reads it."""
        if event["name"] not in _EVENTS:
            return event
        attrs = dict(event["attrs"])
        for shared, own in _STORE_ATTRIBUTE.items():
            if attrs.get(own) in self.as_state:
                attrs[shared] = attrs[own]
        return event | {"attrs": attrs}


class _Comparison(NamedTuple):
    """A template's test of `event.attrs.ATTRIBUTE` against a word."""

    attribute: str
    word: str
    origin: Origin

    @property
    def never_holds(self) -> str:
        return f"`event.attrs.{self.attribute}` is never `{self.word}`."


def read_rule_states(manifest: Manifest, entry: Map, on: Sequence[str], when: str) -> StoreWords:
    """Reports the states and channels that never occur, and returns the stores' own words that the rule names."""
    if not any(map(_is_about_releases, on)) or not (comparisons := _comparisons(entry, when)):
        return StoreWords()
    shared_words = [word for name in on if name in _EVENTS for word in _EVENTS[name][0]]
    translations = _translations(on)
    # A plugin's store or event may have states of its own, which cannot be checked.
    all_known = all(map(_is_about_releases, on)) and all(
        providers()[each.store].releases.states for each in identify(manifest)
    )
    named, as_state = set(), set()
    for each in comparisons:
        if each.attribute in _STORE_ATTRIBUTE.values():
            named.add(each.word)
        elif each.attribute in _STORE_ATTRIBUTE and shared_words and each.word not in shared_words:
            if each.word in translations:
                as_state.add(each.word)
                _warn_of_store_word(each, translations[each.word], manifest.found)
            elif all_known:
                remedy = did_you_mean(each.word, shared_words, f"The states are {', '.join(shared_words)}.")
                manifest.found.warn("unknown-state", each.never_holds, each.origin, remedy)
        elif each.attribute == "channel" and all_known:
            _check_channel(each, manifest.found)
    return StoreWords(frozenset(named | as_state), frozenset(as_state))


def check_wait_states(manifest: Manifest, wait: Map, target: Target) -> None:
    topic, found = wait["topic"], manifest.found
    provider = providers()[target.store]
    if not provider.releases.states or topic in ("live", "in_flight"):
        return
    if topic not in provider.releases.states:
        message = f"`{target.address}` has no topic `{topic}`, so this wait never ends."
        found.warn(
            "unknown-state",
            message,
            wait.at["topic"],
            f"It has live, in_flight, {', '.join(provider.releases.states)}.",
        )
        return
    if topic == "vitals" and not provider.watch(manifest).get(target.app):
        message = f"No release of `{target.address}` has `halt_if`, so its vitals are never read."
        found.error("missing-key", message, wait.at["topic"], "Add `halt_if: {crash_rate: 1%}` to the release.")
    table = provider.releases.states[topic]
    states = list(dict.fromkeys(map(str, [*table.values(), *table])))
    for state, origin in wait.child("facts").listed("state"):
        if state not in states:
            remedy = did_you_mean(str(state), states, f"The states are {', '.join(states)}.")
            found.warn("unknown-state", f"The {topic} of `{target.address}` is never `{state}`.", origin, remedy)


def _is_about_releases(event: str) -> bool:
    return event in _EVENTS or event.startswith("release.")


def _translations(on: Sequence[str]) -> dict[str, str]:
    """From each store's own words to the shared ones, for these events."""
    translations: dict[str, str] = {}
    for provider in providers().values():
        for name, (_, topic) in _EVENTS.items():
            if name in on:
                translations |= provider.releases.states.get(topic, {})
    return translations


def _warn_of_store_word(comparison: _Comparison, shared: str, found: Diagnostics) -> None:
    message = f"`{comparison.word}` is one store's own word, so this comparison holds for that store alone."
    remedy = (
        f"Write `{shared}`, which every store has. To mean exactly `{comparison.word}`, compare "
        f"`event.attrs.{_STORE_ATTRIBUTE[comparison.attribute]}`."
    )
    found.warn("renamed-state", message, comparison.origin, remedy)


def _check_channel(comparison: _Comparison, found: Diagnostics) -> None:
    channels = [channel for provider in providers().values() for channel in provider.releases.channels]
    if comparison.word not in channels:
        remedy = did_you_mean(comparison.word, channels, f"The channels are {', '.join(channels)}.")
        found.error("unknown-state", comparison.never_holds, comparison.origin, remedy)


def _comparisons(entry: Map, when: str) -> list[_Comparison]:
    """Those in the rule's condition and in its actions' arguments."""
    sources = [(when, entry.at["when"])] if when else []
    sources += [(text, origin) for text, origin in leaves(entry.get("actions"), entry.origin) if is_template(text)]
    found = []
    for source, origin in sources:
        try:
            compared = sorted(template(source).compared)
        except TemplateFault:
            continue  # That is reported where the template is checked.
        found += [_Comparison(path[-1], word, origin) for path, word in compared if path[:-1] == ("event", "attrs")]
    return found
