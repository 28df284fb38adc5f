"""The scripted conversations. Each expectation is a regular expression, in any letter case."""

import re
import tomllib
from importlib.resources import files
from itertools import cycle, islice

from pydantic import BaseModel, ConfigDict

_REFERENCES_AND_DATES = re.compile(r"\b[A-Z]{1,3}-\d+|\d{4}-\d\d-\d\d")


def holds(pattern: str, text: str) -> bool:
    """The 7 of `D-7` is not a number that anyone said."""
    return bool(re.search(pattern, _REFERENCES_AND_DATES.sub("", text), re.IGNORECASE))


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Line(_Strict):
    say: str
    decides: str | None = None
    replaces: str | None = None
    must_not_record: str | None = None


class Question(_Strict):
    ask: str
    answer: str
    outdated: str | None = None
    """The answer before the decision changed, which must not be given."""

    def answered_by(self, reply: str) -> bool:
        return holds(self.answer, reply) and not (self.outdated and holds(self.outdated, reply))


class Revision(_Strict):
    ask: str
    about: str
    """Matches the lines that may change."""
    adds: str


class Script(_Strict):
    title: str
    turns: list[Line]
    questions: list[Question]
    revision: Revision


def scripts() -> list[Script]:
    paths = sorted((files(__package__) / "conversations").iterdir(), key=lambda path: path.name)
    return [Script.model_validate(tomllib.loads(path.read_text("utf-8"))) for path in paths]


def filler(count: int) -> list[str]:
    """Small talk that decides nothing. Each line differs, as real ones do."""
    lines = (files(__package__) / "filler.txt").read_text("utf-8").splitlines()
    return [f"{line} (Aside no. {1000 + n}.)" for n, line in enumerate(islice(cycle(lines), count))]
