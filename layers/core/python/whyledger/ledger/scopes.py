"""Scopes, which say where a decision goes in a document."""

import re
from typing import Annotated

from pydantic import AfterValidator

from whyledger.limits import Title

GENERAL = "general"
OUT_OF_SCOPE = "out_of_scope"
SUCCESS_METRICS = "success_metrics"
TIMELINE = "timeline"
USUAL = (
    *("technical_requirements", "user_stories", "architecture", "stakeholders"),
    *(TIMELINE, OUT_OF_SCOPE, SUCCESS_METRICS, GENERAL),
)


def scope(given: str) -> str:
    """A usual scope however it is written, such as `Out of scope`. Any other stays as given."""
    name = re.sub(r"[\s_-]+", "_", given.strip().lower())
    return name if name in USUAL else given


def label(scope: str) -> str:
    """What goes before a summary. Without it, the exclusion `SMS` reads as a decision for SMS."""
    return "Out of scope: " if scope == OUT_OF_SCOPE else ""


def by_word(word: str) -> str:
    """As `scope`, and a usual one by the start of one of its words, such as `metric`."""
    start = word.strip().lower()
    named = [x for x in USUAL if len(start) > 2 and any(y.startswith(start) for y in x.split("_"))]
    return named[0] if len(named) == 1 else scope(word)


Scope = Annotated[Title, AfterValidator(scope)]
