"""Age rating answers, as deliver's rating file and EAS's `advisory` spell them."""

from pathlib import Path
from typing import Any

from storeplan.api import Diagnostic, Map, did_you_mean
from storeplan_providers.formats.json_tree import read_json
from storeplan_providers.formats.reading import SourceReading, put
from storeplan_providers.model.apple_vocabulary import AGE_RATING, ANSWERS, HOW_OFTEN, snake
from storeplan_providers.model.source import FileOutcome

_ITUNES_CONNECT = {
    "ALCOHOL_TOBACCO_DRUGS": "alcohol_tobacco_or_drug_use_or_references",
    "CARTOON_FANTASY_VIOLENCE": "violence_cartoon_or_fantasy",
    "GAMBLING": "gambling_simulated",
    "GAMBLING_CONTESTS": "gambling",
    "GRAPHIC_SEXUAL_CONTENT_NUDITY": "sexual_content_graphic_and_nudity",
    "HORROR": "horror_or_fear_themes",
    "MATURE_SUGGESTIVE": "mature_or_suggestive_themes",
    "MEDICAL_TREATMENT_INFO": "medical_or_treatment_information",
    "PROFANITY_CRUDE_HUMOR": "profanity_or_crude_humor",
    "PROLONGED_GRAPHIC_SADISTIC_REALISTIC_VIOLENCE": "violence_realistic_prolonged_graphic_or_sadistic",
    "REALISTIC_VIOLENCE": "violence_realistic",
    "SEXUAL_CONTENT_NUDITY": "sexual_content_or_nudity",
    "UNRESTRICTED_WEB_ACCESS": "unrestricted_web_access",
}
_OLDER = {"ageRatingOverride": "age_rating_override", "gamblingAndContests": "gambling", **_ITUNES_CONNECT}
_QUESTIONS = {spelling: name for name, wire in AGE_RATING.items() for spelling in (name, wire)} | _OLDER
_BY_NUMBER = {0: "NONE", 1: "INFREQUENT_OR_MILD", 2: "FREQUENT_OR_INTENSE"}


def read(reading: SourceReading, path: Path) -> None:
    take_answers(reading, read_json(reading.files, path))
    reading.source.ledger[path] = FileOutcome("imported" if reading.source.app else "blank")


def take_answers(reading: SourceReading, answers: Map) -> None:
    # Older spellings first, so that today's wins where a file has both.
    for key in sorted(answers, key=lambda key: key not in _OLDER):
        value, origin = answers[key], answers.at[key]
        if (name := _QUESTIONS.get(key.removeprefix("MZGenre."))) is None:
            message = f"`{key}` is left out, since it is no known question of Apple's age rating."
            otherwise = f"If Apple has added it, answer `{snake(key)}` under `age_rating` in the manifest."
            remedy = did_you_mean(key, AGE_RATING.values(), otherwise)
            reading.remark(Diagnostic("not-read", message, origin, remedy, "warning"), "age_rating")
        elif isinstance(value, Map | list):
            reading.remark(Diagnostic("bad-value", f"`{key}` must be one answer.", origin), "age_rating")
        elif value is not None or name == "kids_age_band":
            put(reading.source.app, f"age_rating/{name}", _answer(name, value), origin)


def _answer(name: str, value: Any) -> Any:
    if type(value) is not int:
        return value
    if name in HOW_OFTEN:
        return _BY_NUMBER.get(value, value)
    return bool(value) if value in (0, 1) and ANSWERS.get(name) == (True, False) else value
