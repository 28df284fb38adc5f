"""CIAR: certainty, impact, age and reinforcement, and the bounds that keep it harmless."""

import math

from pydantic import Field

from whyledger.deferred import DeferredModel
from whyledger.memory.tuning import Tuning


class Ciar(DeferredModel):
    """A score with every factor that went into it."""

    certainty: float
    impact: float
    age_days: float
    decay: float
    accesses: int
    reinforcement: float
    in_force: bool = Field(description="A decision or constraint in force never decays.")
    raw: float
    score: float = Field(description="`raw`, clamped to 0–1.")


def calculate(
    tuning: Tuning,
    certainty: float,
    impact: float,
    age_days: float = 0,
    accesses: int = 0,
    *,
    in_force: bool = False,
) -> Ciar:
    age_days = max(age_days, 0)
    decay = 1.0 if in_force else math.exp(-tuning.ciar_decay_per_day * age_days)
    reinforcement = 1 + tuning.ciar_boost_per_access * accesses
    raw = certainty * impact * decay * reinforcement
    return Ciar(
        certainty=certainty,
        impact=impact,
        age_days=age_days,
        decay=decay,
        accesses=accesses,
        reinforcement=reinforcement,
        in_force=in_force,
        raw=raw,
        score=min(raw, 1),
    )


def admits(tuning: Tuning, certainty: float, impact: float) -> bool:
    """Judged on day zero, so that the notes of an old meeting are worth as much as today's."""
    return round(certainty * impact, 9) >= tuning.ciar_threshold


def rank_factor(tuning: Tuning, score: float) -> float:
    """What a search score is multiplied by: relevance ranks, and CIAR only nudges."""
    return 1 - tuning.ciar_rank_share * (1 - score)
