"""Whose a live value is. Replacing one that is not known to be ours needs `overwrite`.

The first row that fits decides:

| The live value                                                | Is                                           |
|---------------------------------------------------------------|----------------------------------------------|
| Is the baseline, or something that we have sent since         | Ours, if that run's commit comes before ours |
| Is named in `PerField.ours`                                   | Ours: the kind has evidence of its own       |
| Was declared by a commit from `--base` on, after the baseline | Ours: a runner without this state applied it |
| Lies on the way from the base's value to the declared one     | Ours: a runner was cut off while it wrote    |
| Is empty, or only lacks something                             | Free to fill, unless someone has emptied it  |
| Is anything else                                              | Not known to be ours                         |

The baseline is the last value at which the manifest and the store agreed. Where there is one, it knows better than
any commit up to its own. That is why giving `--base` as well as the state never removes a guard.

An example. Commit A declares 29.99 USD. Its apply converts that to 799 INR for India, and the baseline holds both
prices. Someone then sets 599 INR in the console. Commit B declares 39.99 USD, which would move India too.

- With `--base A` and no state, git shows that 29.99 USD is ours. India was never declared, so it is taken to follow
  from that price, and B needs no `overwrite`, unless India is far out of step with it.
- With the state, the baseline shows that we left 799 INR there. So 599 INR is someone else's, and B needs `overwrite`.
- With both, A is not after the baseline and adds nothing. B still needs `overwrite`.

All values here are canonical. Fields that cannot be read back are judged in `unreadable.py`.
"""

from dataclasses import dataclass
from functools import reduce

from storeplan.core.change import Approval
from storeplan.core.evidence import Baseline, Evidence, Mark, SentValue, Slot
from storeplan.core.field import Field
from storeplan.core.seen import Seen
from storeplan.core.want import Json, Want


@dataclass(frozen=True)
class Replacement:
    """One readable field that differs, and all that is known of it."""

    field: Field
    slot: Slot
    seen: Seen
    wanted: Json
    evidence: Evidence

    def is_ordinary(self) -> bool:
        """Whether it needs no `overwrite`."""
        return (
            self.field.alike(self._replaced, self.wanted)
            or any(mark.counts and self._left_by(mark) for mark in self._marks)
            or self.field.name in self.seen.per_field.ours
            or self._applied_elsewhere()
            or self._cut_off_elsewhere()
            or self._only_fills()
        )

    def doubted_mark(self) -> Mark | None:
        """A record that we wrote the live value, from a commit that does not count here."""
        return next((mark for mark in self._marks if not mark.counts and self._left_by(mark)), None)

    def replaces_others(self) -> bool:
        """Whether it replaces an entry that `by_others` has noted as someone else's."""
        known = _known_as_others(self.slot, self.evidence)
        return bool(known and known.items() & self._replaced.items())

    def replaces_unexplained(self, want: Want) -> bool:
        """Whether it replaces an entry that does not look derived, and that neither the state nor git has."""
        declared_once = {
            key
            for each in self.evidence.history.get(self.slot, ())
            if isinstance(each.value, dict)
            for key in each.value
        }
        return any(
            key not in declared_once and all(mark.value.get(key) != value for mark in self._marks)
            for key, value in self.field.unlike_derived(want, self._live, self.wanted).items()
        )

    def excused(self) -> set[Approval]:
        """Finishing a write of ours needs no class that starting it did not."""
        field, live = self.field, self._live
        starts = [sent.started_from for sent in self._sent if sent.value == self.wanted]
        # A live value that was once declared is where a write ended, however much it looks like one in progress.
        if all(field.canon(each.value) != live for each in self.evidence.history.get(self.slot, ())):
            starts += self._starts_elsewhere()
        return {approval for start in starts for approval in field.excused(start, live, self.wanted)}

    @property
    def _live(self) -> Json:
        return self.field.canon(self.seen.values.get(self.field.name))

    @property
    def _replaced(self) -> Json:
        """Of a table, only the entries that would change."""
        return self.field.contested(self._live, self.wanted)

    @property
    def _marks(self) -> list[Mark]:
        return list(self.evidence.marks.get(self.slot, ()))

    @property
    def _sent(self) -> list[SentValue]:
        """What we have sent since the baseline, from commits that count here."""
        return [each for each in self.evidence.sent_since_baseline(self.slot) if each.counts]

    @property
    def _baseline(self) -> Baseline | None:
        """One from another generation, such as the previous version, says nothing of what happened to this one."""
        baseline = self.evidence.baseline(self.slot)
        return baseline if baseline and baseline.generation == self.seen.generation else None

    def _left_by(self, mark: Mark) -> bool:
        # Writes that were cut off one after another each leave some entries of a table.
        sent = (each.value for each in self._sent)
        rest = reduce(self.field.contested, sent, self._replaced)
        return _explains(self.field, mark, self._replaced) or _explains(self.field, mark, rest)

    def _applied_elsewhere(self) -> bool:
        field, baseline, declared = self.field, self._baseline, self._declared_since_baseline()
        if not baseline:
            return any(field.follows_from(self._replaced, value) for value in declared)
        for value in declared:
            if could_follow(field, baseline, value):
                # The baseline is what became of this declaration, and it also has the entries that git lacks.
                if self._left_by(baseline):
                    return True
            elif field.follows_from(self._live, value):
                return True
        return False

    def _cut_off_elsewhere(self) -> bool:
        return any(self.field.between(start, self._replaced, self.wanted) for start in self._starts_elsewhere())

    def _starts_elsewhere(self) -> list[Json]:
        """The values from which a runner without this state may have begun to write."""
        starts, baseline = self._declared_since_baseline(), self._baseline
        if baseline and baseline.counts and self.evidence.has_base and baseline.value != self.wanted:
            starts.append(baseline.value)
        return starts

    def _declared_since_baseline(self) -> list[Json]:
        """As git has them, and as the store would have made them exact."""
        canon, history = self.field.canon, self.evidence.history.get(self.slot, ())
        exact = [canon(value) for value in self.seen.per_field.recalled.get(self.field.name, ())]
        if not self._baseline:
            return [*(canon(each.value) for each in history), *exact]
        older = [canon(each.value) for each in history if each.superseded]
        newer = [canon(each.value) for each in history if not each.superseded]
        # The exact forms do not say which commit they are from. They can matter only if a newer one differs from HEAD.
        if any(value != newer[-1] for value in newer):
            newer += [value for value in exact if value not in older]
        return newer

    def _only_fills(self) -> bool:
        if self.field.name in self.seen.per_field.unset:
            # The store shows its placeholder. If we have seen another value there, someone has taken that back.
            return self._baseline is None
        return self.field.fills(self._replaced, self.wanted) and not self._was_emptied()

    def _was_emptied(self) -> bool:
        """Whether what is missing was once there, in this same generation."""
        field, live = self.field, self._live
        if baseline := self._baseline:
            emptied_by_a_newer_commit = not baseline.counts and field.alike(live, baseline.value)
            return emptied_by_a_newer_commit or not field.fills(baseline.value, live)
        if self.evidence.baseline(self.slot) or self.seen.predicted or field.resets:
            return False
        at_base = self.evidence.at_base
        return self.slot in at_base and not field.fills(field.canon(at_base[self.slot]), live)


def could_follow(field: Field, mark: Mark, declared: Json) -> bool:
    """Whether the mark holds what applying a value from git would leave."""
    return bool(mark.value == declared or field.follows_from(mark.value, declared))


def by_others(field: Field, slot: Slot, live: Json, declared: Json, evidence: Evidence) -> dict[str, Json]:
    """The entries of a table that someone else has changed, and that we only carry along."""
    carried, baseline = field.carried(live, declared), evidence.baseline(slot)
    known = _known_as_others(slot, evidence)
    theirs = {key: value for key, value in carried.items() if known.get(key) == value}
    if carried and baseline:
        unexplained = reduce(field.contested, (mark.value for mark in evidence.marks[slot]), live)
        moved = {key: value for key, value in unexplained.items() if key in baseline.value or field.only_people_add}
        # Entries that moved together with a declared one are taken to follow from it, whoever applied it.
        if moved.keys() <= carried.keys():
            theirs |= moved
    return theirs


def others_mark(slot: Slot, theirs: Json, evidence: Evidence) -> dict[Slot, Baseline]:
    """Keeps what `by_others` has found, so that no later baseline makes those entries ours."""
    return {} if theirs == _known_as_others(slot, evidence) else {_others_slot(slot): Baseline(theirs, None)}


def _known_as_others(slot: Slot, evidence: Evidence) -> Json:
    record = evidence.baseline(_others_slot(slot))
    return record.value if record else {}


def _others_slot(slot: Slot) -> Slot:
    return slot[0], f"{slot[1]} (by others)"


def _explains(field: Field, mark: Mark, live: Json) -> bool:
    if field.alike(live, mark.value):
        return True
    if isinstance(mark, Baseline):
        return field.alike(live, mark.stored)
    return not field.alike(live, mark.started_from) and field.between(mark.started_from, live, mark.value)
