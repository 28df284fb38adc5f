"""Memory's numbers, read from `WHYLEDGER_MEMORY_*` environment variables."""

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from pydantic_settings import SettingsConfigDict

from whyledger.settings import FromEnvironment


class Tuning(FromEnvironment):
    model_config = SettingsConfigDict(env_prefix="WHYLEDGER_MEMORY_", allow_inf_nan=False)

    window_turns: PositiveInt = 20
    window_hours: PositiveFloat = 24

    ciar_threshold: float = Field(default=0.6, ge=0, le=1)
    ciar_decay_per_day: NonNegativeFloat = 0.0231
    ciar_boost_per_access: NonNegativeFloat = 0.1
    ciar_rank_share: float = Field(default=0.1, ge=0, le=0.1)

    extract_turns: PositiveInt = 20
    extract_after_seconds: NonNegativeFloat = 4 * 3600
    episode_hours: PositiveFloat = 24
    episode_facts: PositiveInt = 50
    consolidate_at_facts: PositiveInt = 50
    distil_episodes: PositiveInt = 20
    synthesis_cache_seconds: NonNegativeFloat = 3600

    breaker_failures: PositiveInt = 3
    breaker_seconds: NonNegativeFloat = 30

    block_turns: PositiveInt = 5
    block_facts: PositiveInt = 10
    block_episodes: PositiveInt = 3
    block_knowledge: PositiveInt = 2
    block_chars: int = Field(default=6000, ge=1000)
