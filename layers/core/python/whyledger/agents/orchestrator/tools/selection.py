"""Which tools a turn has, and which of them the model is told of at once."""

from dataclasses import dataclass

from strands import ToolContext, tool
from strands.types.tools import AgentTool

from whyledger.agents.orchestrator.tools.children import ChildTools
from whyledger.agents.orchestrator.tools.decisions import DecisionTools
from whyledger.agents.orchestrator.tools.entries import EntryTools
from whyledger.agents.orchestrator.tools.ledger import LedgerTools
from whyledger.agents.orchestrator.tools.preferences import TurnPreferences
from whyledger.agents.orchestrator.tools.reading import ReadingTools
from whyledger.agents.orchestrator.tools.toolbox import Receipts, Toolbox
from whyledger.agents.orchestrator.turn import Turn
from whyledger.context.tuning import Tuning
from whyledger.memory.preferences.allowance import Allowance
from whyledger.memory.preferences.tools import PREFERENCES, SHARING
from whyledger.memory.tools import memory_tools

USUAL = (
    "write_ledger",
    "propose_change",
    "offer_options",
    "read",
    "start_draft",
    "request_revision",
    "research",
    "set_plan",
    "remember_preference",
    "memory_query",
)
"""Every call pays for their descriptions. Code does the others' work unasked, or it is rare."""


@dataclass
class Selection:
    usual: list[AgentTool]
    others: dict[str, AgentTool]
    """They run when they are called by name, described or not."""

    @property
    def described(self) -> list[AgentTool]:
        return [*self.usual, self.more_tools] if self.others else self.usual

    @tool(context=True)
    def more_tools(self, tool_context: ToolContext) -> str:
        """Get the rarely needed tools: this session's ledger, snapshots, notes and feedback."""
        registry = tool_context.agent.tool_registry
        for name, each in self.others.items():
            if name not in registry.registry:
                registry.register_tool(each)
        return f"You now also have: {', '.join(self.others)}."


def for_turn(turn: Turn, allowed: Allowance, receipts: Receipts) -> Selection:
    """Memory that the PM has turned off cannot be brought back by a tool."""
    boxes: list[type[Toolbox]] = [EntryTools, DecisionTools, ReadingTools, ChildTools, LedgerTools]
    tools = [each for box in boxes for each in box(turn, receipts).tools()]
    preferences = TurnPreferences(turn, receipts)
    if allowed.short_term:
        tools += preferences.named(*SHARING)
    if allowed.long_term:
        tools += preferences.named(*PREFERENCES) + memory_tools(turn.memory)
    if Tuning.load().tools == "all":
        return Selection(tools, {})
    by_name = {each.tool_name: each for each in tools}
    return Selection([by_name.pop(name) for name in USUAL if name in by_name], by_name)
