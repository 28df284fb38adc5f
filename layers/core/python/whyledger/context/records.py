"""What each turn was about, and what its agent was given: as ids and sizes, never as copies."""

from collections.abc import Iterable
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field, StringConstraints

from whyledger.context.prompt import Prompt
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.ledger import sessions
from whyledger.ledger.long_term import DECISIONS, MESSAGES, QUESTIONS
from whyledger.ledger.working_context import ArtifactRef
from whyledger.memory.preferences import allowance
from whyledger.models.blocks import Format
from whyledger.search.store import ITEMS

Label = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=80)]


class TurnAnalysis(DeferredModel):
    """What only a model can tell is null without one."""

    intent: Label | None = None
    confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    topics: Annotated[list[Label], Field(max_length=8)] | None = None
    new_topic: bool | None = None
    tone: Label | None = None
    urgency: Literal["low", "normal", "high"] | None = Field(None, description="`high` pins it.")


class GivenItem(DeferredModel):
    kind: str
    id: str | None = None
    why: str
    chars: int
    shortened: bool = False
    text: str | None = Field(None, description="As it reads today; null if it is not stored now.")


class GivenBlock(DeferredModel):
    name: str
    chars: int
    limit: int
    left_out: int
    items: list[GivenItem]


class Given(DeferredModel):
    format: Format
    chars: int = Field(description="Without the message itself and the tools' descriptions.")
    blocks: list[GivenBlock]
    missing: list[str] = Field(description="Parts of memory that did not answer.")

    @classmethod
    def of(cls, prompt: Prompt) -> "Given":
        blocks = [
            GivenBlock(
                name=block.name,
                chars=len(block.text),
                limit=block.limit,
                left_out=block.left_out,
                items=[
                    GivenItem(
                        kind=at.item.kind,
                        id=at.item.id,
                        why=at.item.why,
                        chars=at.chars,
                        shortened=at.shortened,
                    )
                    for at in block.placed
                ],
            )
            for block in (prompt.instructions, *prompt.blocks)
        ]
        chars = len(prompt.instructions.text) + len(prompt.context)
        return cls(
            format=prompt.layout.format, chars=chars, blocks=blocks, missing=list(prompt.missing)
        )


class TurnRecord(TurnAnalysis):
    turn_id: UUID
    turn_number: int
    agent: str = Field(description="`code`, `orchestrator`, or the child that it went on to.")
    given: Given | None = Field(description="Null if no model was asked.")


# Today's wording of each kind of item. Every id was stored by code, for this user's own turn.
_WORDING = {
    ("turn", "said"): f"SELECT turn_id AS id, text FROM {MESSAGES} t",
    ("decision", "constraint", "awaiting_reason"): f"""
        SELECT decision_id AS id, ref || ': ' || summary AS text FROM {DECISIONS} d
        WHERE status <> 'erased'""",
    ("open_question",): f"SELECT question_id AS id, ref || ': ' || text AS text FROM {QUESTIONS} q",
    ("preference", "feedback", "note"): allowance.TEXTS,
    ("memory",): f"SELECT item_id AS id, text FROM {ITEMS} s",
}


def save(tx: Tx, turn_id: UUID, agent: str, reading: TurnAnalysis, given: Given | None) -> None:
    tx.run(
        f"""INSERT INTO turn_records
           SELECT turn_id, session_id, turn_number, %(agent)s, %(intent)s, %(confidence)s,
               %(topics)s, %(new_topic)s, %(tone)s, %(urgency)s, %(given)s
           FROM {MESSAGES} t WHERE turn_id = %(turn)s""",
        {
            "turn": turn_id,
            "agent": agent,
            "given": given and jsonb(given.model_dump(exclude_defaults=True)),
            **reading.model_dump(),
        },
    )


def get(
    tx: Tx, user_id: str, session_id: UUID, turn_id: UUID, artifacts: Iterable[ArtifactRef] = ()
) -> TurnRecord:
    """`artifacts` give the titles of those that the prompt listed."""
    sessions.get(tx, user_id, session_id).access(tx)
    sql = "SELECT * FROM turn_records WHERE turn_id = %s AND session_id = %s"
    record = tx.first(TurnRecord, sql, (turn_id, session_id))
    if record is None:
        raise NotFound("There is no such turn, or it has not been answered yet.")
    items = [item for block in record.given.blocks for item in block.items] if record.given else []
    titles = {str(each.artifact_id): each.title for each in artifacts}
    texts = titles | _wording(tx, session_id, items)
    for item in items:
        item.text = texts.get(item.id or "")
    return record


def _wording(tx: Tx, session_id: UUID, items: list[GivenItem]) -> dict[str, str]:
    sql = "SELECT summarised_through, summary FROM session_histories WHERE session_id = %s"
    rows = tx.rows(sql, (session_id,))
    for kinds, sql in _WORDING.items():
        if ids := [item.id for item in items if item.kind in kinds]:
            rows += tx.rows(f"SELECT * FROM ({sql}) worded WHERE id = ANY(%s::uuid[])", (ids,))
    return {str(key): text for key, text in (row.values() for row in rows)}
