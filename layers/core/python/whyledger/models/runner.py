"""Run a Strands agent within bounds. Every way in which a model can fail is a `ModelFailed`."""

import asyncio
import logging
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel
from strands import Agent
from strands.agent import AgentResult
from strands.hooks import BeforeToolCallEvent
from strands.tools.executors import SequentialToolExecutor
from strands.types.agent import AgentInput, Limits

from whyledger.errors import ModelFailed, WhyLedgerError
from whyledger.models.chat import chat_model
from whyledger.models.failures import MISSHAPEN, causes, explain_error, explain_stop
from whyledger.models.retries import Retries
from whyledger.settings import Settings

Shape = TypeVar("Shape", bound=BaseModel)

MODEL_CALLS = 12
"""Model calls in one run, unless the caller gives another bound."""
TIMEOUTS_PER_RUN = 3
"""A model may be silent for `model_timeout_seconds`, and a whole run may last this many of them."""

# Its warnings quote the model's output, which may hold a user's text.
logging.getLogger("strands.event_loop.streaming").setLevel(logging.ERROR)


def new_agent(
    settings: Settings,
    system: Any,
    *,
    tools: Sequence[Any] = (),
    on_text: Callable[[str], None] | None = None,
    **options: Any,
) -> Agent:
    """An agent for one run. Its tools run in order. `options` go to `strands.Agent`."""

    def stream(**event: Any) -> None:
        if on_text and event.get("data"):
            on_text(event["data"])

    def refuse_broken(event: BeforeToolCallEvent) -> None:
        if event.tool_use["toolUseId"] in model.broken_calls:
            event.cancel_tool = "The arguments were not valid JSON, so nothing was done. Try again."

    model = chat_model(settings)
    defaults: dict[str, Any] = {
        "callback_handler": stream,
        # Callers bound their own prompts; Strands must not drop messages behind their backs.
        "context_manager": False,
        "tool_executor": SequentialToolExecutor(),
        "retry_strategy": Retries(throttled_seconds=settings.model_timeout_seconds / 2),
    }
    agent = Agent(model, tools=list(tools), system_prompt=system, **defaults | options)
    agent.hooks.add_callback(BeforeToolCallEvent, refuse_broken)
    return agent


def run(
    settings: Settings,
    agent: Agent,
    prompt: AgentInput,
    *,
    model_calls: int = MODEL_CALLS,
    shape: type[BaseModel] | None = None,
) -> AgentResult:
    """Run `agent` once, to a proper end. A `WhyLedgerError` from a hook or callback passes."""
    limits = Limits(turns=model_calls, structured_output_attempts=3)
    seconds = settings.model_timeout_seconds * TIMEOUTS_PER_RUN
    try:
        result = asyncio.run(_invoke(agent, prompt, limits, shape, seconds))
    except Exception as error:
        for cause in causes(error):
            if isinstance(cause, WhyLedgerError):
                raise cause from None
        raise ModelFailed(explain_error(error, settings)) from error
    if problem := explain_stop(result.stop_reason, agent.messages):
        raise ModelFailed(problem)
    return result


def text_of(result: AgentResult) -> str:
    """The words of the last message."""
    return "".join(part.get("text", "") for part in result.message["content"]).strip()


def ask(settings: Settings, system: str, prompt: str, *, tools: Sequence[Any] = ()) -> str:
    """One answer in words."""
    answer = text_of(run(settings, new_agent(settings, system, tools=tools), prompt))
    if not answer:
        raise ModelFailed("The model gave an empty answer. Try again.")
    return answer


def ask_for(
    settings: Settings, system: str, prompt: str, shape: type[Shape], *, tools: Sequence[Any] = ()
) -> Shape:
    """One answer that validates as `shape`."""
    result = run(settings, new_agent(settings, system, tools=tools), prompt, shape=shape)
    if not isinstance(result.structured_output, shape):
        raise ModelFailed(MISSHAPEN)
    return result.structured_output


async def _invoke(
    agent: Agent, prompt: AgentInput, limits: Limits, shape: type[BaseModel] | None, seconds: float
) -> AgentResult:
    ended = threading.Event()
    try:
        async with asyncio.timeout(seconds):
            return await agent.invoke_async(
                prompt, limits=limits, structured_output_model=shape, cancel_signal=ended
            )
    finally:
        ended.set()  # Bedrock streams on a thread, which cancelling a task does not stop
        client = getattr(agent.model, "client", None)
        if client is not None and hasattr(client, "__aexit__"):
            await client.close()
