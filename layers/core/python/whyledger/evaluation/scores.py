"""What one agent scored."""

from dataclasses import dataclass, field
from typing import Literal

Measure = Literal[
    "Decisions recorded",
    "Musings left unrecorded",
    "Decisions in the draft",
    "Figures with a source",
    "Revisions made",
    "Other lines left alone",
    "Facts recalled after filler",
    "Changed decision honoured",
    "Turns without an error",
]


@dataclass(frozen=True)
class Check:
    measure: Measure
    passed: bool
    about: str


@dataclass
class Scores:
    agent: str
    checks: list[Check] = field(default_factory=list)
    prompt_chars: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)

    def check(self, measure: Measure, passed: bool, about: str) -> None:
        self.checks.append(Check(measure, passed, about))

    def tally(self, measure: Measure) -> tuple[int, int]:
        """How many passed, of how many."""
        results = [check.passed for check in self.checks if check.measure == measure]
        return sum(results), len(results)
