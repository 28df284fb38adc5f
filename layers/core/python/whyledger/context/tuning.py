"""The prompt's format and numbers, read from `WHYLEDGER_PROMPT_*` environment variables."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt
from pydantic_settings import SettingsConfigDict

from whyledger.models.blocks import Format
from whyledger.settings import FromEnvironment

INSTRUCTIONS_CHARS = 16_000

Chars = Annotated[int, Field(ge=500)]


class Tuning(FromEnvironment):
    model_config = SettingsConfigDict(env_prefix="WHYLEDGER_PROMPT_")

    format: Format = "text"
    tools: Literal["usual", "all"] = "usual"

    brief_chars: Chars = 2_500
    summary_chars: Chars = 8_000
    working_context_chars: Chars = 8_000
    session_chars: Chars = 4_000
    recalled_chars: Chars = 6_000
    history_chars: Chars = 32_000
    metadata_chars: Chars = 2_000

    recent_turns: PositiveInt = 5
    relevant_turns: NonNegativeInt = 10
    kept_turns: PositiveInt = 10
    archive_at_turns: PositiveInt = 50
    archive_at_share: float = Field(default=0.8, gt=0, le=1)
    summarise_every_turns: PositiveInt = 5
