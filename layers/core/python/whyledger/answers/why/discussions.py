"""The passages of an answer: where its decisions were made, or else where it was talked about."""

from collections.abc import Sequence

from whyledger.answers.why import subjects
from whyledger.answers.why.answer import WhyAnswer
from whyledger.db.database import Tx
from whyledger.ledger.origins import Origin
from whyledger.memory.backend import Backend
from whyledger.projects.access import Access
from whyledger.search.store import ITEMS
from whyledger.sources import passages, sources
from whyledger.sources.passages import Passage, PassageTurn

# The relevance that a passage needs: alone, beside maybes, and beside a sure decision.
ALONE, BESIDE_MAYBES, BESIDE_SURE = 0.45, 0.5, 0.6
MOST_FOUND = 2
CHARS = 2_500
TURNS_AROUND = 2


def of(
    backend: Backend, accesses: Sequence[Access], question: str, answer: WhyAnswer
) -> list[Passage]:
    with backend.db.autocommit() as tx:
        made_in = [_around(tx, x.source) for x in answer.sure or answer.decisions if x.source]
        said = list({each.best_turn_id: each for each in made_in if each}.values())
        if (
            answer.subject
            or answer.source
            or (said and answer.sure)
            or not _has_sources(tx, accesses)
        ):
            return said
    if answer.sure:
        question = answer.sure[0].summary
        accesses = [each for each in accesses if each.project_id == answer.sure[0].project_id]
    elif subjects.is_address(question):
        return said
    shown = {turn.turn_id for each in said for turn in each.turns}
    least = BESIDE_SURE if answer.is_sure else ALONE if answer.is_empty else BESIDE_MAYBES
    found = [
        each
        for each in passages.find(backend.index, backend.db, accesses, question, CHARS)
        if each.relevance >= least and each.best_turn_id not in shown
    ]
    return said + found[:MOST_FOUND]


def _has_sources(tx: Tx, accesses: Sequence[Access]) -> bool:
    sql = f"SELECT EXISTS (SELECT FROM {sources.NAMES} s WHERE project_id = ANY(%s))"
    return bool(tx.value(sql, ([each.project_id for each in accesses],)))


def _around(tx: Tx, origin: Origin) -> Passage | None:
    """In the version that the decision was taken from."""
    rows = tx.rows(
        f"""WITH listed AS NOT MATERIALIZED (
                SELECT * FROM {sources.TURNS} t
                WHERE source_id = %(source_id)s AND version = %(version)s)
            SELECT t.*, s.ref, s.title, s.kind, s.held_at, s.held_on,
                (SELECT text FROM {ITEMS} i WHERE item_id = t.turn_id)
            FROM listed quoted JOIN listed t
                ON t.position BETWEEN quoted.position - %(near)s AND quoted.position + %(near)s
                JOIN {sources.NAMES} s ON s.source_id = t.source_id
            WHERE quoted.turn_id = %(turn_id)s ORDER BY t.position""",
        vars(origin) | {"near": TURNS_AROUND},
    )
    if not rows:
        return None
    turns = [PassageTurn(**row) for row in rows]
    return Passage(**rows[0], relevance=1, best_turn_id=origin.turn_id, turns=turns)
