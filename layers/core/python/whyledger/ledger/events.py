"""What happened in a session, numbered for the page to poll."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import Field, PrivateAttr, TypeAdapter

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.errors import Overtaken
from whyledger.ledger import excerpts, renderer
from whyledger.ledger.entries import Citation
from whyledger.ledger.parts import Text


class BaseEvent(DeferredModel):
    """`emit` fills these in."""

    seq: int = 0
    at: datetime | None = None
    turn_id: UUID | None = None
    _quoting: dict[str, Any] = PrivateAttr(default_factory=dict)

    @classmethod
    def of(cls, **fields: Any) -> Self:
        """With a `Text` in place of any string. It is stored as parts, and rendered when read."""
        event = cls(**renderer.mapped(fields, str))
        event._quoting = {name: x for name, x in fields.items() if renderer.parts_in(x)}
        return event

    def stored(self) -> dict[str, Any]:
        return self.model_dump(exclude=set(BaseEvent.model_fields)) | self._quoting


class Option(DeferredModel):
    option_id: UUID
    label: str
    choice: int = Field(default=0, description="Options with the same number exclude one another.")
    choice_id: UUID | None = Field(None, description="The same if the choice is offered again.")
    listed: bool = Field(False, description="A control on one item of a list.")
    asks: bool = Field(False, description="It answers the reply's question.")


class MessageEvent(BaseEvent):
    """The PM's message, or the label of the option that they picked."""

    type: Literal["message"] = "message"
    text: str
    option_id: UUID | None = None


class TextEvent(BaseEvent):
    """A piece of a reply that is being written. The `reply` event then holds all of it."""

    type: Literal["text"] = "text"
    text: str


class OnPage(DeferredModel):
    """A reply less what the cards of its new decisions say, and with no talk of commands."""

    text: str
    options: list[int] = Field(description="The positions of the options that no card offers.")


class ReplyEvent(BaseEvent):
    """`text` stands alone: it tells all that the turn's decision, question and stale events do."""

    type: Literal["reply"] = "reply"
    text: str
    options: list[Option] = []
    on_page: OnPage | None = None
    refused: bool = False
    """The message could not be acted on as it was written, and nothing was changed."""


class FailureEvent(BaseEvent):
    type: Literal["turn_failed"] = "turn_failed"
    error: str


class ToolEvent(BaseEvent):
    type: Literal["tool"] = "tool"
    name: str
    detail: str


class ChildEvent(BaseEvent):
    type: Literal["child"] = "child"
    agent: str
    status: Literal["started", "finished", "failed"]
    detail: str
    artifact_id: UUID | None = None


class ResearchEvent(BaseEvent):
    type: Literal["research"] = "research"
    question: str
    sources: list[Citation]
    searched_outside: bool


class MemoryEvent(BaseEvent):
    """Names items by id only, so that forgetting one leaves none of its text here."""

    type: Literal["memory"] = "memory"
    operation: str
    detail: str
    item_ids: list[str] = []


class DecisionEvent(BaseEvent):
    type: Literal["decision"] = "decision"
    change: Literal["recorded", "replaced", "retracted", "undone", "restored", "amended", "kept"]
    decision_id: UUID
    ref: str


class QuestionEvent(BaseEvent):
    type: Literal["question"] = "question"
    change: Literal["opened", "resolved", "reopened"]
    ref: str


class ReasonsEvent(BaseEvent):
    """A draft has started, and the PM is asked why these were decided."""

    type: Literal["reasons"] = "reasons"
    decision_ids: list[UUID]


class PlanEvent(BaseEvent):
    type: Literal["plan"] = "plan"
    detail: str


class ArtifactEvent(BaseEvent):
    type: Literal["artifact"] = "artifact"
    artifact_id: UUID
    status: str
    version: int


class StaleEvent(BaseEvent):
    """A decision changed, and these artifacts rest on it."""

    type: Literal["stale"] = "stale"
    text: str
    decision_id: UUID
    artifact_ids: list[UUID]


class NoticeEvent(BaseEvent):
    """Something said in the chat outside a turn."""

    type: Literal["notice"] = "notice"
    text: str
    artifact_id: UUID | None = None
    url: str | None = None


class StatusEvent(BaseEvent):
    type: Literal["session"] = "session"
    status: str


Event = Annotated[
    MessageEvent
    | TextEvent
    | ReplyEvent
    | FailureEvent
    | ToolEvent
    | ChildEvent
    | ResearchEvent
    | MemoryEvent
    | DecisionEvent
    | QuestionEvent
    | ReasonsEvent
    | PlanEvent
    | ArtifactEvent
    | StaleEvent
    | NoticeEvent
    | StatusEvent,
    Field(discriminator="type"),
]
_EVENTS = TypeAdapter(list[Event], config={"defer_build": True})

OPTIONS_OF_TURN = """(
    SELECT coalesce(jsonb_agg(to_jsonb(o) ORDER BY position), '[]') FROM (
        SELECT option_id, label, on_page, position, choice_id, listed, asked IS NOT NULL AS asks,
               min(position) OVER (PARTITION BY choice_id) AS choice
        FROM turn_options WHERE turn_id = t.turn_id AND NOT held) o)"""


def emit(tx: Tx, session_id: UUID, event: Event, turn_id: UUID | None = None) -> None:
    _insert(tx, session_id, event.stored(), turn_id)


def emit_fenced(tx: Tx, session_id: UUID, event: Event, turn_id: UUID, fence: int) -> None:
    """For a lease's holder that writes nothing else, in one round trip."""
    if not _insert(tx, session_id, event.stored(), turn_id, fence):
        raise Overtaken("Another worker has taken this session over.")


Ending = Literal["answered", "refused", "failed"]
_ENDINGS: dict[Ending, dict[str, Any]] = {
    "answered": {"type": "reply"},
    "refused": {"type": "reply", "refused": True},
    "failed": {"type": "turn_failed"},
}


def turn_ended(tx: Tx, session_id: UUID, turn_id: UUID, ending: Ending) -> None:
    """The event holds no words: it reads as its turn does."""
    _insert(tx, session_id, _ENDINGS[ending], turn_id)


def _insert(
    tx: Tx, session_id: UUID, body: dict[str, Any], turn_id: UUID | None, fence: int | None = None
) -> int:
    """Number the event under the session's lock, so that a poller never skips one."""
    return excerpts.save_with(
        tx,
        body,
        """WITH counted AS (
               UPDATE sessions SET event_seq = event_seq + 1
               WHERE session_id = %(session)s AND lease_fence = coalesce(%(fence)s, lease_fence)
               RETURNING session_id, event_seq)
           INSERT INTO session_events (session_id, seq, turn_id, body)
           SELECT session_id, event_seq, %(turn)s, %(body)s FROM counted""",
        {"session": session_id, "turn": turn_id, "body": jsonb(body), "fence": fence},
    )


def after(tx: Tx, session_id: UUID, seq: int, limit: int) -> list[Event]:
    return _read(tx, "seq > %s ORDER BY seq", session_id, seq, limit)


def before(tx: Tx, session_id: UUID, seq: int, limit: int) -> list[Event]:
    """History, oldest first, without the pieces of text that its replies repeat."""
    where = "seq < %s AND body ->> 'type' <> 'text' ORDER BY seq DESC"
    return _read(tx, where, session_id, seq, limit)[::-1]


def searched_outside(tx: Tx, session_id: UUID) -> bool:
    sql = """SELECT true FROM session_events WHERE session_id = %s
             AND body ->> 'type' = 'research' AND body ->> 'searched_outside' = 'true' LIMIT 1"""
    return bool(tx.value(sql, (session_id,)))


def recalled_in(tx: Tx, session_id: UUID, turn_id: UUID | None = None) -> list[UUID]:
    """The memory items that a session, or one of its turns, has recalled so far."""
    return tx.values(
        f"""SELECT DISTINCT jsonb_array_elements_text(body -> 'item_ids')::uuid FROM session_events
            WHERE {"turn_id = %(turn)s AND" if turn_id else ""} session_id = %(session)s
              AND body ->> 'operation' = 'recall'""",
        {"turn": turn_id, "session": session_id},
    )


def reasons_asked_in(tx: Tx, project_id: UUID) -> list[UUID]:
    return tx.values(
        """SELECT jsonb_array_elements_text(body -> 'decision_ids')::uuid
           FROM session_events JOIN sessions USING (session_id)
           WHERE project_id = %s AND body ->> 'type' = 'reasons'""",
        (project_id,),
    )


def open_to_reasons(tx: Tx, session_id: UUID, turn_numbers: range) -> list[dict[str, Any]]:
    """Decisions with no reason that these turns recorded, or the latest draft asked about.

    Each row has a `decision_id`, its event's `type` and its `turn_number`, the latest first.
    """
    return tx.rows(
        """WITH found AS (
               (SELECT seq, turn_id, body FROM session_events
                WHERE session_id = %(session)s AND body ->> 'type' = 'reasons'
                ORDER BY seq DESC LIMIT 1)
               UNION ALL SELECT seq, turn_id, body FROM (
                   SELECT seq, turn_id, body FROM session_events
                   WHERE session_id = %(session)s AND body ->> 'type' <> 'text'
                   ORDER BY seq DESC LIMIT 100) latest WHERE body ->> 'change' = 'recorded')
           SELECT decision_id, body ->> 'type' AS type, turn_number
           FROM found LEFT JOIN turns USING (turn_id), jsonb_array_elements_text(
               coalesce(body -> 'decision_ids', jsonb_build_array(body -> 'decision_id'))) id
               JOIN decisions d ON decision_id = id::uuid
           WHERE (body ->> 'type' = 'reasons' OR turn_number = ANY(%(turns)s))
             AND d.status = 'active' AND d.reasoning IS NULL ORDER BY seq DESC""",
        {"session": session_id, "turns": list(turn_numbers)},
    )


def _read(tx: Tx, where: str, session_id: UUID, seq: int, limit: int) -> list[Event]:
    rows = tx.rows(
        f"""SELECT seq, at, e.turn_id, body, reply, {OPTIONS_OF_TURN} AS options
            FROM session_events e LEFT JOIN turns t
                ON t.turn_id = e.turn_id AND body ->> 'type' IN ('reply', 'turn_failed')
            WHERE e.session_id = %s AND {where} LIMIT %s""",
        (session_id, seq, limit),
    )
    rows = [_with_outcome(row) for row in renderer.filled(tx, rows)]
    return _EVENTS.validate_python(renderer.mapped(rows, str))


def _with_outcome(row: dict[str, Any]) -> dict[str, Any]:
    event: dict[str, Any] = row.pop("body") | row
    if event["type"] == "turn_failed":
        return event | {"error": row["reply"]}
    if event["type"] == "reply":
        return event | {"text": row["reply"], "on_page": _on_page(row["reply"], row["options"])}
    return event


def _on_page(reply: Text, options: list[dict[str, Any]]) -> OnPage | None:
    kept = [each["position"] for each in options if each["on_page"]]
    page = OnPage(text=reply.on_page(), options=kept)
    return None if (page.text, len(kept)) == (str(reply), len(options)) else page
