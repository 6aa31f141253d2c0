"""The states that rules and waits name, checked offline. One that never occurs would fire nothing, and say nothing."""

from collections.abc import Mapping, Sequence

from storeplan.core.diagnostic import did_you_mean
from storeplan.core.release import ReviewState, RolloutState
from storeplan.core.want import Target
from storeplan.manifest.load import Manifest
from storeplan.manifest.tree import Map
from storeplan.plugins import identify, providers
from storeplan.rules.arguments import leaves
from storeplan.rules.templates import TemplateFault, is_template, template

# By event: its states, and the topics of `status` that they come from.
_EVENTS: Mapping[str, tuple[Sequence[str], Sequence[str]]] = {
    "review.changed": (list(ReviewState), ("review", "beta_review")),
    "rollout.changed": (list(RolloutState), ("rollout",)),
}
_STATE_FIELDS = (("event", "attrs", "state"), ("event", "attrs", "previous"))
_CHANNEL_FIELD = ("event", "attrs", "channel")


def check_rule_states(manifest: Manifest, entry: Map, on: Sequence[str], when: str) -> None:
    """A plugin's store, or its event, may have states of its own, and is taken on trust."""
    if not on or not all(name in _EVENTS or name.startswith("release.") for name in on):
        return
    sources = [(when, entry.at["when"])] if when else []
    sources += [each for each in leaves(entry.get("actions"), entry.origin) if is_template(each[0])]
    compared = [(path, text, origin) for source, origin in sources for path, text in _comparisons(source)]
    if not compared or not all(providers()[each.store].states for each in identify(manifest)):
        return
    states = [state for name in on if name in _EVENTS for state in _EVENTS[name][0]]
    topics = [topic for name in on if name in _EVENTS for topic in _EVENTS[name][1]]
    channels = [channel for provider in providers().values() for channel in provider.channels]
    for path, text, origin in compared:
        if path in _STATE_FIELDS and states and text not in states:
            message = f"`{'.'.join(path)}` is never `{text}`."
            manifest.found.error("unknown-state", message, origin, _state_remedy(text, states, topics))
        elif path == _CHANNEL_FIELD and text not in channels:
            remedy = did_you_mean(text, channels, f"The channels are {', '.join(channels)}.")
            manifest.found.error("unknown-state", f"`{'.'.join(path)}` is never `{text}`.", origin, remedy)


def check_wait_states(manifest: Manifest, wait: Map, target: Target) -> None:
    topic, found = wait["topic"], manifest.found
    provider = providers()[target.store]
    if not provider.states or topic in ("live", "in_flight"):
        return
    if topic not in provider.states:
        remedy = f"It has live, in_flight, {', '.join(provider.states)}."
        found.error("unknown-state", f"`{target.address}` has no topic `{topic}`.", wait.at["topic"], remedy)
        return
    if topic == "vitals" and not provider.watch(manifest).get(target.app):
        message = f"No release of `{target.address}` has `halt_if`, so its vitals are never read."
        found.error("missing-key", message, wait.at["topic"], "Add `halt_if: {crash_rate: 1%}` to the release.")
    table = provider.states[topic]
    states = list(dict.fromkeys(map(str, [*table.values(), *table])))
    for state, origin in wait.child("facts").listed("state"):
        if state not in states:
            remedy = did_you_mean(str(state), states, f"The states are {', '.join(states)}.")
            found.error("unknown-state", f"The {topic} of `{target.address}` is never `{state}`.", origin, remedy)


def _state_remedy(text: str, states: Sequence[str], topics: Sequence[str]) -> str:
    for provider in providers().values():
        for topic in topics:
            if shared := provider.states.get(topic, {}).get(text):
                return f"Write `{shared}`, which every store has, or compare `event.attrs.store_state`."
    return did_you_mean(text, states, f"The states are {', '.join(states)}.")


def _comparisons(source: str) -> list[tuple[tuple[str, ...], str]]:
    try:
        return sorted(template(source).compared)
    except TemplateFault:
        return []  # That is reported where the template is checked.
