"""Watch a model's run: show its tool calls, and end it when a tool meets a real fault."""

from collections.abc import Mapping
from typing import Any

from strands.hooks import (
    AfterModelCallEvent,
    AfterToolCallEvent,
    BeforeModelCallEvent,
    BeforeToolCallEvent,
    HookProvider,
    HookRegistry,
)
from strands.types.tools import AgentTool

from whyledger import limits
from whyledger.agents.orchestrator import outside_text
from whyledger.agents.orchestrator.refusals import REFUSALS
from whyledger.agents.orchestrator.stream import Stream
from whyledger.agents.orchestrator.tools.entries import as_entries
from whyledger.agents.orchestrator.turn import Turn
from whyledger.errors import ModelFailed
from whyledger.ledger import queue
from whyledger.ledger.events import ToolEvent

TOOL_CALLS = 40
"""In one turn. The bound on model calls does not bound these, since one call can ask for many."""
_UNFENCED_WRITERS = {"memory_store"}
"""They commit in transactions of their own."""


class Supervisor(HookProvider):
    def __init__(self, turn: Turn, stream: Stream, undescribed: Mapping[str, AgentTool]) -> None:
        self._turn, self._stream, self._undescribed = turn, stream, undescribed
        self._calls = 0
        self.fault: Exception | None = None

    def register_hooks(self, registry: HookRegistry, **_: Any) -> None:
        registry.add_callback(BeforeToolCallEvent, self._before_tool)
        registry.add_callback(AfterToolCallEvent, self._after_tool)
        registry.add_callback(BeforeModelCallEvent, self._before_model)
        registry.add_callback(AfterModelCallEvent, self._after_model)

    def _before_tool(self, event: BeforeToolCallEvent) -> None:
        self._calls += 1
        self._turn.called_tools = True
        name, arguments = event.tool_use["name"], event.tool_use["input"]
        event.selected_tool = event.selected_tool or self._undescribed.get(name)
        if name == "write_ledger" and arguments and isinstance(arguments, dict):
            event.tool_use = {**event.tool_use, "input": as_entries(arguments)}
        if self._calls > TOOL_CALLS and not self.fault:
            self.fault = ModelFailed("The model made too many tool calls. Ask for less at once.")
        if self.fault:
            event.cancel_tool = True
        elif event.selected_tool:
            try:
                limits.storable_json(arguments)
                if refusal := outside_text.refusal(self._turn, name, arguments):
                    event.cancel_tool = refusal
                else:
                    self._announce(name)
            except ValueError as error:
                event.cancel_tool = f"The arguments cannot be stored: {error}."
            except Exception as error:  # Strands would pass it to the model as the tool's result
                self.fault, event.cancel_tool = error, True

    def _announce(self, name: str) -> None:
        self._stream.end_paragraph()
        self._turn.backoff.retry(lambda: self._record_call(name))

    def _record_call(self, name: str) -> None:
        with self._turn.step():
            self._turn.emit(ToolEvent(name=name, detail=name.replace("_", " ").capitalize()))
            if name in _UNFENCED_WRITERS:
                queue.mark_wrote(self._turn.tx, self._turn.turn_id)

    def _after_tool(self, event: AfterToolCallEvent) -> None:
        """Never raises: Strands would fire it again, and report a good tool as failed."""
        models_mistake = isinstance(event.exception, (ValueError, *REFUSALS))
        if event.selected_tool and event.exception and not (models_mistake or event.cancel_message):
            self.fault = self.fault or event.exception

    def _before_model(self, event: BeforeModelCallEvent) -> None:
        if self.fault:
            raise ModelFailed("A tool met a fault.")
        self._stream.begin_call()

    def _after_model(self, event: AfterModelCallEvent) -> None:
        if event.exception:
            self._stream.forget_call()
