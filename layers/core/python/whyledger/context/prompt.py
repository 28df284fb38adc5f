"""Assemble a turn's prompt. Its size and its cost do not grow with the session."""

from collections.abc import Sequence
from dataclasses import dataclass

from whyledger.context import contents, history, rotation, selection
from whyledger.context.history import PastTurn, Progress
from whyledger.context.tuning import INSTRUCTIONS_CHARS, Tuning
from whyledger.db.database import Database, Tx
from whyledger.ledger.sessions import Session
from whyledger.ledger.working_context import WorkingContext
from whyledger.memory.agentcore import hooks as agentcore
from whyledger.memory.items import Recall
from whyledger.memory.preferences.allowance import Allowance
from whyledger.memory.system import MemorySystem
from whyledger.models.blocks import Block, Item, Layout
from whyledger.search.items import RELATED
from whyledger.search.words import key_terms

SEARCH_DEPTH = 30
MATCHING_TURNS = 6
PINNED_TURNS = 4
QUOTED_TURNS = 20
RECALLED_ITEMS = 10
PASSAGE_SHARE = 0.3
"""Of recalled memory, for the text of passages. The markup of short turns adds as much again."""
FOCUS_WORDS = 12

_ASK_MEMORY = "Search with memory_query."
_ASK_LEDGER = "More is in force. Call read with a question, or with `decisions` for them all."


@dataclass(frozen=True)
class PromptRequest:
    """The turn that a prompt is for, and what its agent adds."""

    session: Session
    context: WorkingContext
    turn_number: int
    message: str
    instructions: str
    allowed: Allowance
    session_notes: Sequence[Item] = ()


@dataclass(frozen=True)
class Prompt:
    layout: Layout
    instructions: Block
    blocks: Sequence[Block]
    """The stable ones first, so that a provider can cache them."""
    missing: Sequence[str]
    turns: Sequence[PastTurn] = ()

    @property
    def context(self) -> str:
        return self.layout.join(self.blocks)


@dataclass(frozen=True)
class _Past:
    progress: Progress
    active: Sequence[PastTurn] = ()
    pinned: Sequence[PastTurn] = ()
    unsummarised: Sequence[PastTurn] = ()


def assemble(db: Database, memory: MemorySystem, request: PromptRequest, tuning: Tuning) -> Prompt:
    """Reads a bounded number of turns, and runs at most one memory search."""
    allowed, session, context = request.allowed, request.session, request.context
    with db.autocommit() as tx:
        progress, brief, pinned = history.overview(tx, session, PINNED_TURNS)
        past = (
            _past(tx, request, progress, pinned, tuning)
            if allowed.short_term
            else _Past(Progress())
        )
        at_opening = (
            agentcore.recalled(tx, session.user_id, session.session_id) if allowed.tiers else []
        )
    query = selection.query_for(request.message, past.active[-1].text if past.active else "")
    recall = Recall(items=[])
    if allowed.short_term or allowed.tiers:
        chars = int(tuning.recalled_chars * PASSAGE_SHARE) if "L1" in allowed.tiers else 0
        recall = memory.search(query, top_k=SEARCH_DEPTH, passage_chars=chars)
    related = recall.related()
    own = [
        each
        for each in related
        if each.tier == "L1" and each.session_id == request.session.session_id
    ]
    matching = _matching(db, request, [each.position or 0 for each in own], tuning)
    chosen = selection.turns_for(request.message, past.active, past.pinned, matching, tuning)
    shown = {turn.turn_number for turn, _ in chosen}
    # Decisions have their own block, and their reasons are fetched only when they are asked for.
    others = [
        each for each in related if each.tier in allowed.tiers and not each.ref and each not in own
    ]

    layout = Layout(tuning.format, key_terms(query)[:FOCUS_WORDS])

    def fit(name: str, limit: int, items: Sequence[Item], rest: str = _ASK_MEMORY) -> Block:
        return layout.fit(name, limit, items, len(items), rest)

    quoted = [turn for turn in past.unsummarised if turn.turn_number not in shown]
    found = {each.ref: RELATED for each in at_opening if each.ref}
    found |= {each.ref: each.relevance for each in related if each.ref}
    session_items = [
        *request.session_notes,
        *contents.active_session(session, context),
        *contents.notes(allowed),
    ]
    recalled = contents.recalled(allowed, others[:RECALLED_ITEMS], recall.passages, at_opening)
    blocks = [
        fit("context_summary", tuning.summary_chars, contents.summary(past.progress, quoted)),
        working_block(layout, tuning, context, query, selection.refs_in(request.message), found),
        fit(
            "active_session",
            tuning.session_chars,
            session_items,
            "Call more_tools for query_ledger.",
        ),
        fit("recalled_memory", tuning.recalled_chars, recalled),
        fit("conversation_history", tuning.history_chars, contents.history(chosen)),
    ]
    if about := contents.project_brief(brief):
        blocks.insert(0, fit("project_brief", tuning.brief_chars, about, "The brief goes on."))
    usage = _usage(request, past.progress, blocks, recall.missing)
    blocks.append(fit("memory_metadata", tuning.metadata_chars, usage, ""))
    instructions = Block("agent_instructions", INSTRUCTIONS_CHARS, request.instructions)
    return Prompt(layout, instructions, blocks, recall.missing, [turn for turn, _ in chosen])


def working_block(
    layout: Layout,
    tuning: Tuning,
    context: WorkingContext,
    query: str,
    named: set[str],
    found: dict[str, float],
) -> Block:
    items = contents.working_context(context, query, named, found)
    limit, total = tuning.working_context_chars, contents.size_of(context)
    return layout.fit("working_context", limit, items, total, _ASK_LEDGER)


def _past(
    tx: Tx, request: PromptRequest, progress: Progress, pinned: list[int], tuning: Tuning
) -> _Past:
    """Read the active history, and archive what has aged out of it."""
    session_id, now = request.session.session_id, request.turn_number
    reach = max(tuning.archive_at_turns, tuning.kept_turns, tuning.recent_turns)
    window = range(max(progress.archived_through + 1, now - reach), now)
    unsummarised = range(max(progress.summarised_through + 1, now - QUOTED_TURNS), now)
    read = history.numbered(tx, session_id, {*window, *unsummarised, *pinned})
    active = rotation.still_active([each for each in read if each.turn_number in window], tuning)
    if active and (through := active[0].turn_number - 1) > progress.archived_through:
        history.archive(tx, session_id, through)
        moved = {"archived_through": through, "rotations": progress.rotations + 1}
        progress = progress.model_copy(update=moved)
    return _Past(
        progress,
        active,
        pinned=[each for each in read[::-1] if each.turn_number in pinned],
        unsummarised=[each for each in read if each.turn_number in unsummarised],
    )


def _matching(
    db: Database, request: PromptRequest, found: list[int], tuning: Tuning
) -> list[PastTurn]:
    """The earlier turns that the search found, best first, with their replies."""
    numbers = [n for n in found if n < request.turn_number - tuning.recent_turns][:MATCHING_TURNS]
    if not numbers or not request.allowed.short_term:
        return []
    with db.autocommit() as tx:
        turns = history.numbered(tx, request.session.session_id, numbers)
    return sorted(turns, key=lambda turn: numbers.index(turn.turn_number))


def _usage(
    request: PromptRequest, progress: Progress, blocks: Sequence[Block], missing: Sequence[str]
) -> list[Item]:
    counts = {"turn": request.turn_number, **progress.model_dump(exclude={"summary"})}
    sizes = ", ".join(f"{each.name} {100 * len(each.text) // each.limit}%" for each in blocks)
    items = [Item("usage", sizes, "always given", about=counts)]
    return items + [Item("unavailable", part, "it did not answer the search") for part in missing]
