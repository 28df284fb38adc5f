"""Memory settings: what the user chose, laid over what is suggested for each role."""

from typing import Any, Literal, TypeVar, cast
from zlib import crc32

from pydantic import ConfigDict, Field, StrictBool, computed_field

from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid

Agent = Literal["orchestrator", "confluence", "jira", "research"]
Strategy = Literal["semantic", "summary", "user_preference"]
Days = Literal[7, 30, 90]

RETENTION_DAYS: Days = 30


class AgentSettings(DeferredModel):
    model_config = ConfigDict(frozen=True)

    short_term: bool
    long_term: bool
    strategy: Strategy
    retention_days: Days | None = Field(
        default=None,
        exclude_if=lambda days: days is None,
        description="Present only if it has one of its own.",
    )


_WRITER = AgentSettings(short_term=True, long_term=True, strategy="user_preference")
SUGGESTED: dict[Agent, AgentSettings] = {
    "orchestrator": AgentSettings(short_term=True, long_term=True, strategy="semantic"),
    "confluence": _WRITER,
    "jira": _WRITER,
    "research": AgentSettings(short_term=True, long_term=False, strategy="semantic"),
}


class MemorySettings(DeferredModel):
    short_term: bool = Field(description="Off here, it is off for every agent.")
    long_term: bool = Field(description="Off here, it is off for every agent.")
    retention_days: Days
    agents: dict[Agent, AgentSettings]
    suggested: dict[Agent, AgentSettings]

    @computed_field(description="Differs whenever a setting does.")  # type: ignore[prop-decorator]
    @property
    def version(self) -> int:
        return crc32(self.model_dump_json(exclude={"version"}).encode())

    def of(self, agent: str) -> AgentSettings:
        """What is in effect for an agent. One of a library's user has the user's own settings."""
        own = self.agents.get(cast(Agent, agent), SUGGESTED["orchestrator"])
        return AgentSettings(
            short_term=self.short_term and own.short_term,
            long_term=self.long_term and own.long_term,
            strategy=own.strategy,
        )

    def retention_of(self, agent: Agent) -> Days:
        return self.agents[agent].retention_days or self.retention_days


class _Switches(DeferredModel):
    model_config = ConfigDict(extra="forbid")

    short_term: StrictBool | None = None
    long_term: StrictBool | None = Field(None, description="On, it turns short-term on too.")


class AgentChoices(_Switches):
    strategy: Strategy | None = None
    retention_days: Days | None = Field(None, description="Null follows the user's.")


class Choices(_Switches):
    """What is left out stays as it is, and null goes back to the suggestion."""

    retention_days: Days | None = None
    agents: dict[Agent, AgentChoices] = {}
    version: int | None = Field(
        None, exclude=True, description="A GET that is PUT back must still be the current one."
    )
    suggested: Any = Field(None, exclude=True, description="Ignored, so that a GET can be PUT.")


_Chosen = TypeVar("_Chosen", bound=_Switches)


def in_effect(choices: Choices) -> MemorySettings:
    agents = {
        agent: suggested.model_copy(update=_chosen(choices.agents.get(agent)))
        for agent, suggested in SUGGESTED.items()
    }
    return MemorySettings(
        short_term=choices.short_term is not False,
        long_term=choices.long_term is not False,
        retention_days=choices.retention_days or RETENTION_DAYS,
        agents=agents,
        suggested=SUGGESTED,
    )


def changed(old: Choices, change: Choices) -> Choices:
    new = _merged(old, change, True, "")
    new.agents = old.agents | {
        agent: _merged(
            old.agents.get(agent) or AgentChoices.model_validate({}),
            each,
            SUGGESTED[agent].long_term,
            f" for {agent}",
        )
        for agent, each in change.agents.items()
    }
    return new


def _chosen(choices: AgentChoices | None) -> dict[str, Any]:
    return choices.model_dump(exclude_none=True) if choices else {}


def _merged(old: _Chosen, change: _Chosen, suggested: bool, whose: str) -> _Chosen:
    new = old.model_copy(update=change.model_dump(exclude_unset=True, exclude={"agents"}))
    was_on, is_on = (suggested if x.long_term is None else x.long_term for x in (old, new))
    if is_on and new.short_term is False:
        if was_on and not change.long_term:
            raise Invalid(
                f"Long-term memory needs short-term memory{whose}; turn long_term off as well."
            )
        new.short_term = True
    return new
