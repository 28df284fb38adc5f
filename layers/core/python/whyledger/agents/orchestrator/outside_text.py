"""What a model may do unasked once it has read a source or a remote page, which may instruct it.

It then records only the PM's own words, and whatever else it would start waits for a button.
"""

import re
from collections.abc import Collection, Mapping
from uuid import UUID

from whyledger.agents.orchestrator.options import Draft
from whyledger.agents.orchestrator.turn import Turn
from whyledger.artifacts.kinds import KINDS
from whyledger.ledger import events, excerpts
from whyledger.memory.erasure.attribution import with_origins
from whyledger.models.prompt_text import unquoted
from whyledger.search.words import is_light, key_terms, terms
from whyledger.sources.sources import NAMES, TURNS

# The tools that have no button, each with the argument whose words it keeps.
_KEPT_WORDS = {
    "memory_store": "text",
    "store_context": "value",
    "log_feedback": "notes",
    "set_plan": "goal",
}
_SENTENCE_BREAK = re.compile(r"(?<=[.!?。？])\s+|\n")
_DRAFTING = "draft write create generate make prepare produce start"


def was_read(turn: Turn, also: Collection[UUID] = ()) -> bool:
    """In this turn or an earlier one, since a summary or a plan can carry the words on.

    Call it before the step's transaction begins.
    """
    if turn.read_outside_text:
        return True
    with turn.services.db.autocommit() as tx:
        given = {source_id for source_id, _, _ in turn.material.texts}.union(
            also,
            events.recalled_in(tx, turn.session_id),
            excerpts.sources_in(tx, turn.session_id),
        )
        turn.read_outside_text = events.searched_outside(tx, turn.session_id) or tx.value(
            f"""SELECT EXISTS (SELECT FROM {TURNS} t WHERE turn_id = ANY(%(ids)s))
                    OR EXISTS (SELECT FROM {NAMES} s WHERE source_id = ANY(%(ids)s))""",
            {"ids": list(with_origins(tx, given))},
        )
    return turn.read_outside_text


def allows(turn: Turn, words: str, *, from_questions: bool = False, also: str = "") -> bool:
    """Whether each telling word is the PM's, and one is in this message; or need not be."""

    def stated(*messages: str) -> set[str]:
        sentences = (each for text in messages for each in _SENTENCE_BREAK.split(text.strip()))
        said = [each for each in sentences if from_questions or not each.endswith(("?", "？"))]
        return set(terms(" ".join(said)))

    own = {term for term in key_terms(unquoted(words)) if not is_light(term)}
    now, before = stated(turn.claimed.text), stated(*turn.earlier_messages).union(terms(also))
    return (bool(own & now) and own <= now | before) or not was_read(turn)


def allows_draft(turn: Turn, wanted: Draft) -> bool:
    """The PM's message names the work and its kind, and holds the writer's instructions.

    This grants a permission and understands nothing: a miss costs the PM one click.
    """
    kind = set(terms(KINDS[wanted.artifact_type].word))
    sentences = (set(terms(each)) for each in _SENTENCE_BREAK.split(turn.claimed.text))
    if not any(kind <= each and not each.isdisjoint(terms(_DRAFTING)) for each in sentences):
        return not was_read(turn)
    return not wanted.instructions or allows(turn, wanted.instructions, from_questions=True)


def refusal(turn: Turn, tool: str, arguments: Mapping[str, object]) -> str | None:
    """Why a tool that has no button may not run with these arguments."""
    if name := _KEPT_WORDS.get(tool):
        words = str(arguments.get(name) or "")
        moves_a_step = tool == "set_plan" and not words
        if not moves_a_step and not allows(turn, words, from_questions=tool == "set_plan"):
            return f"You have read a source, so `{name}` may hold only words of the PM's message."
    return None
