"""The age rating. The store says which questions there are, so one that Apple adds works like those in our table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from storeplan.api import (
    REVERSIBLE,
    SET,
    Block,
    Diagnostic,
    Field,
    Job,
    Json,
    Layout,
    Reviewed,
    Seen,
    Step,
    Want,
    did_you_mean,
)
from storeplan_providers.apple import jsonapi
from storeplan_providers.apple.app_info import app_info
from storeplan_providers.apple.jsonapi import Row
from storeplan_providers.apple.pulled_listing import arrange_listing
from storeplan_providers.apple.records import Place, Record
from storeplan_providers.apple.view import AppleView
from storeplan_providers.model.apple_vocabulary import (
    AGE_RATING,
    HOW_OFTEN,
    REQUIRED_ANSWERS,
    WHETHER,
    is_answer,
    snake,
)

_RENAMED_ANSWERS = {"INFREQUENT_OR_MILD": "INFREQUENT", "FREQUENT_OR_INTENSE": "FREQUENT"}
_RETIRED = ("ageRatingOverride", "gamblingAndContests", "seventeenPlus")  # Answers may still hold these.


def _answer(value: Json) -> Json:
    return _RENAMED_ANSWERS.get(value, value)


class _Questions(Mapping[str, Field]):
    """Lists the known questions, and has a field for any other name as well."""

    def __getitem__(self, name: str) -> Field:
        return Field(name, AGE_RATING.get(name, ""), same_as=_answer)

    def __iter__(self) -> Iterator[str]:
        return iter(AGE_RATING)

    def __len__(self) -> int:
        return len(AGE_RATING)


def _attributes(row: Row) -> dict[str, str]:
    """Apple's name for each question: the known ones, and the others that its answer has."""
    known = (*AGE_RATING.values(), *_RETIRED)
    newer = [
        wire for wire, value in row.attributes.items() if wire not in known and (value is None or is_answer(value))
    ]
    return {snake(wire): wire for wire in newer} | AGE_RATING


def with_their_answers(questions: Sequence[str]) -> str:
    sorts = ((HOW_OFTEN, "NONE, INFREQUENT or FREQUENT"), (WHETHER, "true or false"))
    named = ((", ".join(name for name in questions if name in sort), answers) for sort, answers in sorts)
    return " and ".join(f"{names} ({answers})" for names, answers in named if names)


def doubt(answers: Mapping[str, Json]) -> tuple[str, ...]:
    """A caution about newer questions with no answer. They may be optional, so they block nothing."""
    unanswered = [f"`{name}`" for name, value in answers.items() if value is None and name not in AGE_RATING]
    if not unanswered:
        return ()
    return (f"The App Store has added {', '.join(unanswered)} to `age_rating`, and may refuse this without an answer.",)


class AgeRating(Record):
    name, label, type = "apple.age_rating", "age rating", "ageRatingDeclarations"
    address_form = "age-rating"
    layout = Layout("apple/age_rating", arrange=arrange_listing)
    reviewed = Reviewed.WITH_VERSION
    undo = REVERSIBLE
    contracts = (SET,)
    fields = tuple(_Questions().values())

    @cached_property
    def field(self) -> Mapping[str, Field]:
        return _Questions()

    async def locate(self, view: AppleView, want: Want) -> Place:
        info = await app_info(view)
        assert info.row
        row = await view.children(info.row, "ageRatingDeclaration", single=True).first(bool)
        # An override stands at NONE from the start, so setting one replaces nobody's answer.
        answers = self.values(row) if row else {}
        unset = (name for name, value in answers.items() if "override" in name and value == "NONE")
        return replace(info, row=row, unset=frozenset(unset))

    def values(self, row: Row) -> dict[str, Json]:
        return {name: row[wire] for name, wire in _attributes(row).items()}

    async def observe(self, view: AppleView, want: Want) -> Seen:
        seen = await super().observe(view, want)
        answers = {**seen.values, **want.values}
        seen = replace(seen, faults=tuple(_faults(want, seen.values)), cautions=doubt(answers))
        missing = [name for name in REQUIRED_ANSWERS if answers.get(name) is None]
        if not missing or isinstance(seen.gate, Block):
            return seen
        reason = "Apple refuses any change to the age rating while questions are unanswered."
        return replace(seen, gate=Block(reason, f"Add to `age_rating`: {with_their_answers(missing)}."))

    async def apply(self, view: AppleView, job: Job) -> Mapping[str, Json]:
        row = (await self.locate(view, job.want)).row
        assert row
        attributes = {_attributes(row)[name]: value for name, value in job.values.items()}
        answer = await job.steps.send(Step(jsonapi.patch(row, attributes), SET))
        row.attributes.update(jsonapi.row_of(answer).attributes)
        return self.values(row)

    async def survey(self, view: AppleView) -> list[Want]:
        return [view.want(self.name, "age-rating")]

    async def pull(self, view: AppleView, want: Want, folder: Path) -> dict[str, Json]:
        seen = await self.observe(view, want)
        values = {name: value for name, value in seen.values.items() if self.field[name].canon(value) is not None}
        return {} if values.keys() <= seen.per_field.unset else values  # Nobody has begun the questionnaire.


def _faults(want: Want, live: Mapping[str, Json]) -> Iterator[Diagnostic]:
    for name, (value, origin) in want.fields.items():
        if name in AGE_RATING:
            continue
        if name not in live:
            remedy = did_you_mean(name, live, "Remove it.")
            yield Diagnostic("unknown-key", f"The App Store's age rating has no question `{name}`.", origin, remedy)
        elif live[name] is not None and isinstance(live[name], bool) != isinstance(value, bool):
            remedy = (
                "Write `true` or `false`." if isinstance(live[name], bool) else f"Write a word such as {live[name]}."
            )
            yield Diagnostic("bad-value", f"`{name}` takes another sort of answer.", origin, remedy)


KINDS = (AgeRating(),)
