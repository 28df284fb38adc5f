"""Fill in the words that stored parts name. Any number of texts takes two queries at most."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.ledger.parts import ERASED, Excerpt, Part, Quotation, Text, Words

BETWEEN_OPTIONS = "; "

_Wordings = dict[tuple[UUID, str, int], str | None]
_FIELDS = """LATERAL (VALUES
    ('summary', v.summary), ('reasoning', v.reasoning),
    ('rejected_options', array_to_string(rejected_options, %(between)s))) fields (kind, text)"""
_TODAY = f"""
    SELECT decision_id AS id, fields.kind, version, text FROM decisions v, {_FIELDS}
    WHERE decision_id = ANY(%(ids)s) AND status <> 'erased'
    UNION ALL SELECT question_id, 'question', 1, text FROM questions
    WHERE question_id = ANY(%(ids)s)
    UNION ALL SELECT excerpt_id, CASE WHEN text IS NULL THEN 'mark' ELSE 'excerpt' END, 1,
        coalesce(text, mark)
    FROM excerpts WHERE excerpt_id = ANY(%(ids)s)"""
_EARLIER = f"""
    SELECT id, fields.kind, v.version, text FROM (
        SELECT subject_id AS id, summary, reasoning,
               row_number() OVER (PARTITION BY subject_id ORDER BY position) AS version
        FROM project_ledger WHERE subject_id = ANY(%(ids)s) AND action IN ('recorded', 'amended')
    ) v JOIN decisions ON decision_id = id, {_FIELDS}"""


def filled(tx: Tx, stored: Any) -> Any:
    """JSON in which each stored text has become a `Text` with its words."""
    parsed = mapped(stored, lambda text: text)
    named = [part for part in parts_in(parsed) if not isinstance(part, Words)]
    today = _wordings(tx, _TODAY, {part.id for part in named})
    amended = {x.id for x in named if isinstance(x, Quotation) and _key(x) not in today}
    wordings = _wordings(tx, _EARLIER, amended) | today
    return mapped(parsed, lambda text: Text(parts=tuple(_filled(x, wordings) for x in text.parts)))


def mapped(value: Any, change: Callable[[Text], Any]) -> Any:
    """JSON with `change` applied to each text in it, stored or not."""
    if isinstance(value, Text):
        return change(value)
    if isinstance(value, dict):
        if "parts" in value:
            return change(Text.model_validate(value))
        return {key: mapped(each, change) for key, each in value.items()}
    return [mapped(each, change) for each in value] if isinstance(value, list) else value


def parts_in(value: Any) -> list[Part]:
    found: list[Part] = []
    mapped(value, lambda text: found.extend(text.parts))
    return found


def _wordings(tx: Tx, sql: str, ids: set[UUID]) -> _Wordings:
    rows = tx.rows(sql, {"ids": list(ids), "between": BETWEEN_OPTIONS}) if ids else []
    return {(row["id"], row["kind"], row["version"]): row["text"] for row in rows}


def _key(part: Quotation | Excerpt) -> tuple[UUID, str, int]:
    return part.id, part.kind, part.version if isinstance(part, Quotation) else 1


def _filled(part: Part, wordings: _Wordings) -> Part:
    if isinstance(part, Words):
        return part
    text = wordings.get(_key(part))
    if text is None:
        mark = wordings.get((part.id, "mark", 1)) or ERASED
        return Words(text=mark, literal=False, only=part.only)
    return part.model_copy(update={"text": text})
