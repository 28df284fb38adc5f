"""Which of the ranked decisions are shown, and whether the first is surely the answer."""

import math
from uuid import UUID

from whyledger.answers.why.answer import MOST_DECISIONS, Match
from whyledger.search import views

# The best of many decisions scores higher by chance than the best of a few.
FLOOR, FLOOR_PER_LOG = 0.1, 0.025
# If the first is unsure, one that is this little under the floor is worth showing beside it.
BESIDE = 0.08
# A sure answer leads by this, and is near in meaning or has most of the question's words.
LEAD = 0.15
NEAR = 0.5
MOST_WORDS, RELATED = 0.7, 0.25


def judge(matches: views.Matches) -> dict[UUID, Match]:
    """Best first. Empty when nothing bears on the question."""
    ranked = matches.best_first[:MOST_DECISIONS]
    floor = FLOOR + FLOOR_PER_LOG * math.log(matches.among + 3)
    if not ranked or ranked[0].score < floor:
        return {}
    first, *rest = ranked
    sure = _fits(first) and all(first.score - each.score >= LEAD for each in rest)
    least = floor if sure else floor - BESIDE
    shown: dict[UUID, Match] = {first.decision_id: "sure" if sure else "maybe"}
    return shown | {each.decision_id: "maybe" for each in rest if each.score >= least}


def _fits(match: views.Match) -> bool:
    """Apple Pay is near to Google Pay in meaning, so a name that it lacks rules a decision out."""
    if not match.has_names:
        return False
    if match.meaning is None:
        return match.coverage >= MOST_WORDS
    return match.meaning >= NEAR or (match.coverage >= MOST_WORDS and match.meaning >= RELATED)
