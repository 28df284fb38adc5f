"""Which of the ranked decisions are shown, and whether the first is surely the answer."""

import math
from uuid import UUID

from whyledger.answers.why.answer import MOST_DECISIONS, Match
from whyledger.search import views

# The best of many decisions is nearer by chance than the best of a few. Each mark for nearness
# below is for a project of ten, and moves by this much with the logarithm of its size.
CHANCE = 0.025
FLOOR = 0.165
# If the first is unsure, one that is this little under the floor is worth showing beside it.
BESIDE = 0.08
# Beside a sure answer, another is shown only from this score on.
ALSO_RELATED = 0.35
# A sure answer leads by this, and is near in meaning or has most of the question's words.
LEAD = 0.15
NEAR = 0.4
MOST_WORDS, RELATED = 0.7, 0.25


def judge(matches: views.Matches) -> dict[UUID, Match]:
    """Best first. Empty when nothing bears on the question."""
    ranked = matches.best_first[:MOST_DECISIONS]
    by_chance = CHANCE * math.log((matches.among + 3) / 13)
    floor = FLOOR + by_chance
    if not ranked or ranked[0].score < floor:
        return {}
    first, *rest = ranked
    sure = _fits(first, max(by_chance, 0)) and all(
        first.score - each.score >= LEAD for each in rest
    )
    least = ALSO_RELATED if sure else floor - BESIDE
    shown: dict[UUID, Match] = {first.id: "sure" if sure else "maybe"}
    return shown | {each.id: "maybe" for each in rest if each.score >= least}


def _fits(match: views.Match, by_chance: float) -> bool:
    """Apple Pay is near to Google Pay in meaning, so a name that it lacks rules a decision out."""
    if not match.has_names:
        return False
    if match.meaning is None:
        return match.coverage >= MOST_WORDS
    return match.meaning - by_chance >= (RELATED if match.coverage >= MOST_WORDS else NEAR)
