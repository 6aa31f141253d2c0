"""Decides whether replacing a live value could destroy someone's edit. If it could, the change needs `overwrite`.

Two terms. The *baseline* is the last value at which the manifest and the store agreed; every apply records it in the
state. A record *counts* if the commit that made it is the one checked out, or comes before it.

For a field that differs, the first row that fits decides:

|   | What would be replaced                                            | `overwrite`? | Decided in              |
|---|-------------------------------------------------------------------|--------------|-------------------------|
| 1 | An entry of a table that we have noted as set by someone else     | Yes          | `_replaces_others`      |
| 2 | An undeclared entry that is far out of step, and is in no record  | Yes          | `_replaces_unexplained` |
| 3 | Nothing but the debris of a failed write                          | No           | `Field.alike`           |
| 4 | The baseline, or something sent since, by a record that counts    | No           | `_left_by`              |
| 5 | A value that the kind itself has traced to us                     | No           | `PerField.ours`         |
| 6 | A value that git declared from `--base` on, after the baseline    | No           | `_applied_elsewhere`    |
| 7 | A half-way state between such a value and the declared one        | No           | `_cut_off_elsewhere`    |
| 8 | Nothing: the write only fills a gap, and nobody emptied it before | No           | `_only_fills`           |
| 9 | Anything else                                                     | Yes          |                         |

`--reconvert` skips rows 1 and 2. Rows 6 and 7 are for CI, where another runner applied the value and its state is gone.
A baseline knows better than any commit up to its own, so giving `--base` as well as the state never removes a guard.

An example with text. Commit A declares the subtitle "Tides" and is applied. Commit B declares "Tides and surf".

- The store still shows "Tides". That is the baseline, so B is ordinary (row 4).
- Someone has typed "Tide tables" in the console. No record has that, so B needs `overwrite` (row 9).
- Someone has cleared the subtitle. The baseline shows that it was set, so row 8 does not fit, and B needs `overwrite`.
- B is applied, and then CI runs A again. The baseline is from B, which does not count for A. So A needs `overwrite`
  (row 9), and the old text is not put back. The plan says that a newer commit wrote the live value.

An example with prices. Commit A declares 29.99 USD. Its apply converts that to 799 INR for India, and the baseline
holds both prices. Someone then sets 599 INR in the console. Commit B declares 39.99 USD, which would move India too.

- With the state, the baseline shows that we left 799 INR there. So 599 INR is someone else's, and B needs `overwrite`.
- With `--base A` and no state, git shows that 29.99 USD is ours. India was never declared, so it is taken to follow
  from that price, and B is ordinary (row 6). That is unless India is far out of step with it (row 2).
- With both, A is not after the baseline and adds nothing. B still needs `overwrite`.

All values here are in their canonical form. Fields that cannot be read back are judged in `unreadable.py`.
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

    def replaces_anothers_entry(self, want: Want) -> bool:
        """Rows 1 and 2 of the table."""
        return not want.reconvert and (self._replaces_others() or self._replaces_unexplained(want))

    def is_ordinary(self) -> bool:
        """Rows 3 to 8 of the table: whether it needs no `overwrite`."""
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

    def _replaces_others(self) -> bool:
        """Whether it replaces an entry that `by_others` has noted as someone else's."""
        known = _known_as_others(self.slot, self.evidence)
        return bool(known and known.items() & self._replaced.items())

    def _replaces_unexplained(self, want: Want) -> bool:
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
        """The approvals that this change seems to need only because a write of ours was cut off half-way."""
        field, live = self.field, self._live
        starts = [sent.started_from for sent in self._sent if sent.value == self.wanted]
        # If git once declared the live value, a finished write left it, even if it looks like a half-way state.
        if all(field.canon(each.value) != live for each in self.evidence.history.get(self.slot, ())):
            starts += self._starts_elsewhere()
        return {approval for start in starts for approval in field.excused(start, live, self.wanted)}

    @property
    def _live(self) -> Json:
        return self.field.canon(self.seen.values.get(self.field.name))

    @property
    def _replaced(self) -> Json:
        """The live value. Of a table, only the entries that would change."""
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
        """None if it is from another generation, such as the previous version, since that says nothing of this one."""
        baseline = self.evidence.baseline(self.slot)
        return baseline if baseline and baseline.generation == self.seen.generation else None

    def _left_by(self, mark: Mark) -> bool:
        """Whether the write that this mark records can have left the live value."""
        # Several writes that were cut off may each have left some entries of a table. `rest` is what none of them sent.
        sent = (each.value for each in self._sent)
        rest = reduce(self.field.contested, sent, self._replaced)
        return _explains(self.field, mark, self._replaced) or _explains(self.field, mark, rest)

    def _applied_elsewhere(self) -> bool:
        """Whether a runner without this state can have left the live value, by applying a commit."""
        field, baseline, declared = self.field, self._baseline, self._declared_since_baseline()
        if not baseline:
            return any(field.follows_from(self._replaced, value) for value in declared)
        for value in declared:
            if could_follow(field, baseline, value):
                # The baseline records what applying this value left, including the entries that git does not have.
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
        """The values that git declared after the baseline, both as written and as the store would make them exact."""
        canon, history = self.field.canon, self.evidence.history.get(self.slot, ())
        exact = [canon(value) for value in self.seen.per_field.recalled.get(self.field.name, ())]
        if not self._baseline:
            return [*(canon(each.value) for each in history), *exact]
        older = [canon(each.value) for each in history if each.superseded]
        newer = [canon(each.value) for each in history if not each.superseded]
        # We cannot tell which commit an exact value is from. So use them only if the declaration has really changed
        # since the baseline.
        if any(value != newer[-1] for value in newer):
            newer += [value for value in exact if value not in older]
        return newer

    def _only_fills(self) -> bool:
        if self.field.name in self.seen.per_field.unset:
            # The store shows its placeholder. If there is a baseline, the field had a value and someone removed it.
            return self._baseline is None
        return self.field.fills(self._replaced, self.wanted) and not self._was_emptied()

    def _was_emptied(self) -> bool:
        """Whether the part that is missing was there before, in this same generation."""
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
    """The entries of a table that the manifest does not declare, and that someone else has changed."""
    carried, baseline = field.carried(live, declared), evidence.baseline(slot)
    known = _known_as_others(slot, evidence)
    theirs = {key: value for key, value in carried.items() if known.get(key) == value}
    if carried and baseline:
        unexplained = reduce(field.contested, (mark.value for mark in evidence.marks[slot]), live)
        moved = {key: value for key, value in unexplained.items() if key in baseline.value or field.only_people_add}
        # If a declared entry moved too, the others are taken to have followed it, and are nobody's edit.
        if moved.keys() <= carried.keys():
            theirs |= moved
    return theirs


def others_mark(slot: Slot, theirs: Json, evidence: Evidence) -> dict[Slot, Baseline]:
    """Records what `by_others` has found. Otherwise the next baseline would make those entries look like ours."""
    if theirs == _known_as_others(slot, evidence):
        return {}
    return {_others_slot(slot): Baseline(theirs, stored=None)}


def _known_as_others(slot: Slot, evidence: Evidence) -> Json:
    record = evidence.baseline(_others_slot(slot))
    return record.value if record else {}


def _others_slot(slot: Slot) -> Slot:
    address, name = slot
    return address, f"{name} (by others)"


def _explains(field: Field, mark: Mark, live: Json) -> bool:
    """Whether the live value is the mark's, the store's form of it, or a half-way state of its write."""
    if field.alike(live, mark.value):
        return True
    if isinstance(mark, Baseline):
        return field.alike(live, mark.stored)
    return not field.alike(live, mark.started_from) and field.between(mark.started_from, live, mark.value)
