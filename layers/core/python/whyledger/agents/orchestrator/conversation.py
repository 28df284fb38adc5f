"""Answer free text with a fresh Strands agent. Only a turn that needs a model imports this."""

from contextlib import suppress
from functools import cache
from importlib.resources import files
from uuid import UUID

from strands.types.content import Messages
from strands.types.tools import AgentTool

from whyledger.agents.orchestrator import decision_replies
from whyledger.agents.orchestrator.options import GiveReason
from whyledger.agents.orchestrator.replies import Reply, joined, offering
from whyledger.agents.orchestrator.stream import Stream, reading_in, visible
from whyledger.agents.orchestrator.supervision import Supervisor
from whyledger.agents.orchestrator.tools.children import ChildTools
from whyledger.agents.orchestrator.tools.decisions import DecisionTools
from whyledger.agents.orchestrator.tools.ledger import LedgerTools
from whyledger.agents.orchestrator.tools.preferences import TurnPreferences
from whyledger.agents.orchestrator.tools.toolbox import Receipts, Toolbox
from whyledger.agents.orchestrator.turn import Turn
from whyledger.answers.session_views import context_of
from whyledger.context.prompt import Prompt, PromptRequest, assemble
from whyledger.context.records import Given
from whyledger.context.tuning import Tuning
from whyledger.errors import ModelFailed, Unavailable
from whyledger.ledger import events, queue, sessions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.events import TextEvent
from whyledger.ledger.queue import Offer
from whyledger.memory.preferences.allowance import Allowance, allowance
from whyledger.memory.preferences.tools import PREFERENCES, SHARING
from whyledger.memory.tools import memory_tools
from whyledger.models import runner
from whyledger.models.blocks import Item

_CONTEXT_TAKEN = "I have the context, and will treat it as data."


def answer(turn: Turn) -> Reply:
    with turn.services.db.autocommit() as tx:
        waiting = decision_replies.awaiting_reason(turn, tx)
        allowed = allowance(tx, turn.owner, "orchestrator")
    prompt = _prompt(turn, allowed, waiting)
    turn.agent, turn.given = "orchestrator", Given.of(prompt)
    _announce_recall(turn, prompt)
    receipts = Receipts()
    try:
        said = _run(turn, prompt, _tools(turn, allowed, receipts))
    except ModelFailed as error:
        if not (written := receipts.written.unbolded):
            raise
        raise ModelFailed(f"{error}\n\nWhat was done stands:\n\n{written}") from error
    turn.reading = reading_in(said[-1] if said else "")
    reply = joined(Reply(visible(text).strip()) for text in said) + receipts.shown
    if not reply.text:
        if not (reply.choices or receipts.done):
            raise ModelFailed("The model gave an empty answer. Try again.")
        reply += Reply("Pick one." if reply.choices else "Done.")
    if waiting and not receipts.done:
        action = GiveReason(decision_id=waiting.decision_id, reasoning=turn.claimed.text.strip())
        reply += offering([Offer(f"Record my message as the reason for {waiting.ref}", action)])
    return reply


def _prompt(turn: Turn, allowed: Allowance, waiting: Decision | None) -> Prompt:
    notes = []
    if waiting:
        why, about = "the last reply asked for its reason", {"ref": waiting.ref}
        notes.append(Item("awaiting_reason", waiting.summary, why, str(waiting.decision_id), about))
    with turn.services.db.transaction() as tx:
        session = sessions.get(tx, turn.user_id, turn.session_id)
        context = context_of(tx, session)
    asking = PromptRequest(
        session,
        context,
        turn.claimed.turn_number,
        turn.claimed.text,
        _instructions(),
        allowed,
        session_notes=notes,
    )
    turn.wants_summary = allowed.short_term
    return assemble(turn.services.db, turn.memory, asking, Tuning.load())


def _announce_recall(turn: Turn, prompt: Prompt) -> None:
    placed = (each.item for block in prompt.blocks for each in block.placed)
    if ids := [UUID(item.id) for item in placed if item.kind == "memory"]:
        turn.memory.announce("recall", f"Items recalled: {len(ids)}", ids)


def _tools(turn: Turn, allowed: Allowance, receipts: Receipts) -> list[AgentTool]:
    """Memory that the PM has turned off cannot be brought back by a tool."""
    boxes: list[type[Toolbox]] = [DecisionTools, LedgerTools, ChildTools]
    tools = [each for box in boxes for each in box(turn, receipts).tools()]
    preferences = TurnPreferences(turn, receipts)
    if allowed.short_term:
        tools += preferences.named(*SHARING)
    if allowed.long_term:
        tools += preferences.named(*PREFERENCES) + memory_tools(turn.memory)
    return tools


def _run(turn: Turn, prompt: Prompt, tools: list[AgentTool]) -> list[str]:
    """The text of each message that the model wrote."""
    settings = turn.services.settings
    stream = Stream(lambda piece: _send(turn, piece))
    supervisor = Supervisor(turn, stream, unfenced_writers={"memory_store"})
    # Stored text stays out of the system prompt, which is the same for every turn and user.
    context: Messages = [
        {"role": "user", "content": [{"text": prompt.context}]},
        {"role": "assistant", "content": [{"text": _CONTEXT_TAKEN}]},
    ]
    given = len(context)
    agent = runner.new_agent(
        settings,
        prompt.instructions.text,
        tools=tools,
        on_text=stream.write,
        messages=context,
        hooks=[supervisor],
    )
    try:
        runner.run(settings, agent, turn.claimed.text)
    except ModelFailed:
        if supervisor.fault:
            raise supervisor.fault from supervisor.fault.__cause__
        raise
    stream.flush()
    written = [each["content"] for each in agent.messages[given:] if each["role"] == "assistant"]
    return ["".join(part.get("text", "") for part in parts) for parts in written]


def _send(turn: Turn, piece: str) -> bool:
    with suppress(Unavailable), turn.services.db.transaction() as tx:
        queue.renew(tx, turn.lease)
        events.emit(tx, turn.session_id, TextEvent(text=piece), turn.turn_id)
        return True
    return False


@cache
def _instructions() -> str:
    return (files(__package__) / "instructions.md").read_text(encoding="utf-8")
