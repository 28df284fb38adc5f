"""A decision becomes an L2 fact, which holds while it is in force, and views, for asking why."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from psycopg.types.multirange import Multirange

from whyledger.db.database import Tx
from whyledger.ledger.decisions import Kind, Status
from whyledger.ledger.long_term import DECISIONS
from whyledger.memory import messages, store
from whyledger.memory.items import BEFORE_REASON, LEDGER, NewItem, Place
from whyledger.memory.tiers import facts, lineage
from whyledger.memory.tuning import Tuning
from whyledger.search import store as index
from whyledger.search import views, wording
from whyledger.search.views import View


@dataclass(frozen=True)
class _Changed:
    decision_id: UUID
    number: int
    kind: Kind
    summary: str
    reasoning: str | None
    rejected_options: list[str]
    ended_reason: str | None
    quote: str | None
    status: Status
    superseded_by: UUID | None
    in_force: Multirange[datetime]
    decided_at: datetime
    known_text: str | None
    """What memory holds of it so far."""


def take_in(tx: Tx, tuning: Tuning, project_id: UUID, since: int) -> None:
    rows = tx.rows(
        f"""SELECT decision_id, number, kind, summary, reasoning, status, superseded_by,
               rejected_options, ended_reason, quote, in_force, decided_at,
               (SELECT text FROM {index.ITEMS} s WHERE item_id = decision_id) AS known_text
           FROM {DECISIONS} d WHERE project_id = %s AND change_num > %s ORDER BY number""",
        (project_id, since),
    )
    changed = [_Changed(**row) for row in rows]
    worded = [each for each in changed if each.status != "erased"]
    if changed:
        views.replace(tx, project_id, {each.decision_id: _views(each) for each in changed})
    _store_wording(tx, project_id, worded)
    for each in worded:
        _follow_validity(tx, each)
    for each in changed:
        if each.status == "erased":
            _skip_erased(tx, project_id, each)
    if worded:
        facts.consolidate_if_due(tx, tuning, Place(project_id))
        messages.tell_mirror(tx, project_id)


def _views(decision: _Changed) -> list[View]:
    """One that was undone was recorded by mistake, and is found only by its reference."""
    if decision.status in ("undone", "erased"):
        return []
    successor = decision.superseded_by if decision.status == "superseded" else None
    reasons = [decision.reasoning, decision.ended_reason]
    texts = [piece for each in reasons for piece in views.pieces(each)]
    others = [View(text) for text in texts + decision.rejected_options]
    if decision.quote and decision.quote != decision.summary:
        others += [View(piece, views.QUOTATION) for piece in views.pieces(decision.quote)]
    return [View(decision.summary, views.SUMMARY, successor), *others]


def _store_wording(tx: Tx, project_id: UUID, decisions: list[_Changed]) -> None:
    items = []
    for decision in decisions:
        fact = _fact(project_id, decision)
        if fact.text != decision.known_text:
            items.append(fact)
            if decision.known_text is not None:
                lineage.reworded(tx, fact.item_id)
    store.add(tx, "memory", Place(project_id), items)


def _fact(project_id: UUID, decision: _Changed) -> NewItem:
    summary, reason = decision.summary, decision.reasoning
    text = summary + BEFORE_REASON + reason if reason else summary
    return NewItem(
        decision.decision_id,
        "L2",
        decision.kind,
        text,
        decision.decided_at,
        agent="ledger",
        title=f"D-{decision.number}",
        origin_kind="entry",
        origin_id=str(decision.decision_id),
        conversation=LEDGER,
        certainty=1,
        impact=1,
        fingerprints=tuple({wording.fingerprint(project_id, each) for each in (summary, text)}),
    )


def _follow_validity(tx: Tx, decision: _Changed) -> None:
    """Replay the spans in which it was in force: several may have begun and ended since."""
    fact_id, spans = decision.decision_id, list(decision.in_force)
    successor = decision.superseded_by if decision.status == "superseded" else None
    if not spans:
        lineage.close(tx, fact_id, decision.decided_at, successor)
    for number, span in enumerate(spans):
        if number and span.lower:
            lineage.reopen(tx, fact_id, span.lower)
        if span.upper:
            lineage.close(tx, fact_id, span.upper, successor)


def _skip_erased(tx: Tx, project_id: UUID, erased: _Changed) -> None:
    """What an erased decision replaced leads on to what replaced that one."""
    sql = f"SELECT item_id FROM {index.ITEMS} s WHERE project_id = %s AND replaced_by = %s"
    index.outdate(tx, tx.values(sql, (project_id, erased.decision_id)), erased.superseded_by)
