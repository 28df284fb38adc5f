"""The questions of a project, and their answers."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple, TypeVar
from uuid import UUID, uuid4

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.db.stamps import stamp
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, NotFound
from whyledger.ledger.events import QuestionEvent
from whyledger.ledger.project_ledger import Actor, Change, NewStep, steps_of
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access
from whyledger.projects.people import name_sql
from whyledger.projects.review_rules import require_reviewer, reviewers_sql


class Question(DeferredModel):
    question_id: UUID
    ref: str
    text: str
    tags: list[str] = []


class QuestionState(Question):
    open: bool = True
    answer: str | None = Field(None, description="As it was typed, or else as its decision says.")
    decision_id: UUID | None = Field(None, description="The decision that answers it.")
    asked_by: str = ""
    asked_by_name: str = ""
    resolved_by: str | None = None
    resolved_by_name: str | None = None
    assigned_to: str | None = Field(None, description="Null while they are gone, or a viewer.")
    assigned_to_name: str | None = None
    assigned_by: str | None = None
    assigned_by_name: str | None = None
    lapsed_for: str | None = Field(None, description="The name of an assignee who cannot answer.")
    change_num: int = Field(0, exclude=True)


class Wording(NamedTuple):
    """A light form, for looking for hundreds of them in a text."""

    question_id: UUID
    ref: str
    text: str
    open: bool
    change_num: int


ANSWERED_BY = """(SELECT coalesce(json_agg(json_build_object(
        'question_id', question_id, 'ref', 'Q-' || q.number, 'text', text, 'tags', q.tags)), '[]')
    FROM questions q WHERE q.decision_id = d.decision_id AND d.status <> 'erased')"""
"""The questions that the decision `d` of another query answers."""

_Q = TypeVar("_Q", bound=Question)
_CAN_ANSWER = f"assigned_to IN {reviewers_sql('questions.project_id')}"
_ASSIGNEE = name_sql("questions.assigned_to")
_WORDS = "question_id, 'Q-' || number AS ref, text, tags"
_COLUMNS = f"""{_WORDS}, open, decision_id, change_num,
    asked_by, {name_sql("questions.asked_by")} AS asked_by_name,
    resolved_by, {name_sql("questions.resolved_by")} AS resolved_by_name,
    assigned_by, {name_sql("questions.assigned_by")} AS assigned_by_name,
    CASE WHEN {_CAN_ANSWER} THEN assigned_to END AS assigned_to,
    CASE WHEN {_CAN_ANSWER} THEN {_ASSIGNEE} END AS assigned_to_name,
    CASE WHEN NOT {_CAN_ANSWER} THEN {_ASSIGNEE} END AS lapsed_for,
    coalesce(answer, (
        SELECT nullif(summary, '') FROM decisions d
        WHERE d.decision_id = questions.decision_id AND status <> 'undone')) AS answer"""


def access_to(tx: Tx, user_id: str, question_id: UUID) -> Access:
    sql = "SELECT project_id FROM questions WHERE question_id = %s"
    return project_access(tx, user_id, tx.value(sql, (question_id,)), "question")


def ask(
    tx: Tx, actor: Actor, text: str, tags: Sequence[str] = (), assigned_to: str | None = None
) -> QuestionState:
    change, access, question_id = Change.begin(tx, actor, "reviewer"), actor.access, uuid4()
    change.log(
        NewStep(
            entry_id=question_id,
            subject_id=question_id,
            action="opened",
            entry_type="user_clarification",
            summary=text,
        )
    )
    number = projects.next_number(tx, access, "question_num")
    question = tx.one(
        QuestionState,
        f"""INSERT INTO questions (
                question_id, project_id, session_id, asked_by, number, text, tags, change_num)
            VALUES (%s, %s, %s, %s, %s, %s, %s, %s) RETURNING {_COLUMNS}""",
        (question_id, access.project_id, actor.session_id, access.user_id, number, text,
         list(tags), change.number),
    )  # fmt: skip
    change.name_session(text)
    change.show(QuestionEvent(change="opened", ref=question.ref))
    return _assign(change, question, assigned_to) if assigned_to else question


def assign(tx: Tx, actor: Actor, question_id: UUID, assigned_to: str | None) -> QuestionState:
    """To nobody, with None. Its assignee may hand it back or on."""
    change, question = _begin(tx, actor, question_id)
    if not question.open:
        raise _resolved_already(question, "Reopen it to assign it.")
    if assigned_to == question.assigned_to and not question.lapsed_for:
        return question
    return _assign(change, question, assigned_to)


def resolve(
    tx: Tx,
    actor: Actor,
    question_id: UUID,
    answer: str | None = None,
    decision_id: UUID | None = None,
) -> QuestionState:
    """Close it with its answer. One that is closed can still be given the decision on it."""
    change, question = _begin(tx, actor, question_id)
    answer = (answer or "").strip() or None
    if question.open:
        return _move(change, question, "resolved", answer, decision_id)
    if decision_id and not question.decision_id:
        return _update(change, question, False, answer or question.answer, decision_id)
    if answer is None or answer != question.answer:
        raise _resolved_already(question, "Reopen it to give another answer.")
    return question


def reopen(tx: Tx, actor: Actor, question_id: UUID) -> QuestionState:
    """Its answer stays in the ledger, and a decision on it stays in force."""
    change, question = _begin(tx, actor, question_id)
    return question if question.open else _move(change, question, "reopened", None, None)


def reopen_without(change: Change, decision_id: UUID) -> None:
    """Reopen those whose only answer was a decision that has been undone."""
    only_by_it = "NOT open AND answer IS NULL AND decision_id = %s"
    for question in _where(change.tx, change.access, Question, only_by_it, decision_id):
        _move(change, question, "reopened", None, decision_id)


def resolve_again(change: Change, decision_id: UUID) -> None:
    """Take `reopen_without` back, now that the decision is in force again."""
    still_open = {each.question_id: each for each in open_in(change.tx, change.access)}
    taken = steps_of(change.tx, change.access, list(still_open))
    for last in {x.subject_id: x for x in taken if x.action == "reopened"}.values():
        if decision_id in last.related_entries:
            _move(change, still_open[last.subject_id], "resolved", None, decision_id)


def get(tx: Tx, access: Access, question_id: UUID) -> QuestionState:
    for question in _where(tx, access, QuestionState, "question_id = %s", question_id):
        return question
    raise NotFound("There is no such question.")


def by_ref(tx: Tx, access: Access, ref: str) -> QuestionState:
    for question in _where(tx, access, QuestionState, "'Q-' || number = %s", ref):
        return question
    raise NotFound(f"This project has no question {ref}.")


def all_in(tx: Tx, access: Access, *, only_open: bool = False) -> list[QuestionState]:
    return _where(tx, access, QuestionState, "open" if only_open else "true")


def wordings(tx: Tx, access: Access) -> list[Wording]:
    sql = """SELECT question_id, 'Q-' || number AS ref, text, open, change_num FROM questions
             WHERE project_id = %s ORDER BY number"""
    return [Wording(**row) for row in tx.rows(sql, (access.project_id,))]


def open_in(tx: Tx, access: Access) -> list[Question]:
    return _where(tx, access, Question, "open")


def by_ids(tx: Tx, access: Access, ids: Collection[UUID]) -> list[QuestionState]:
    return _where(tx, access, QuestionState, "question_id = ANY(%s)", list(ids))


def made_in(tx: Tx, access: Access, session_id: UUID) -> list[Question]:
    return _where(tx, access, Question, "session_id = %s", session_id)


def erase(change: Change, ids: Collection[UUID]) -> None:
    sql = "DELETE FROM questions WHERE question_id = ANY(%s) AND project_id = %s"
    change.tx.run(sql, (list(ids), change.access.project_id))


def fingerprint(tx: Tx, within: Sequence[Access]) -> str:
    """Differs once a question of any of these projects does."""
    sql = f"""SELECT bit_xor({stamp("questions", "question_id")}) FROM questions
              WHERE project_id = ANY(%s)"""
    return str(tx.value(sql, ([each.project_id for each in within],)))


def _begin(tx: Tx, actor: Actor, question_id: UUID) -> tuple[Change, QuestionState]:
    """A question is for editors to settle, and for a reviewer to whom it is assigned."""
    change = Change.begin(tx, actor, "reviewer")
    question = get(tx, actor.access, question_id)
    if question.assigned_to != actor.access.user_id:
        actor.access.require("editor")
    return change, question


def _resolved_already(question: QuestionState, way_on: str) -> Conflict:
    by = question.resolved_by_name
    return Conflict(f"{question.ref} is resolved already, by {by}. {way_on}", changed_by_name=by)


def _assign(change: Change, question: Question, user_id: str | None) -> QuestionState:
    if user_id is not None:
        require_reviewer(change.tx, change.access, user_id, "assigned_to")
    action = "assigned" if user_id else "unassigned"
    change.log(
        NewStep(
            subject_id=question.question_id,
            action=action,
            entry_type="user_clarification",
            summary=f"{action.capitalize()} {question.ref}",
        )
    )
    return change.tx.one(
        QuestionState,
        f"""UPDATE questions SET assigned_to = %s, assigned_by = %s
            WHERE question_id = %s RETURNING {_COLUMNS}""",
        (user_id, user_id and change.access.user_id, question.question_id),
    )


def _move(
    change: Change,
    question: Question,
    action: Literal["resolved", "reopened"],
    answer: str | None,
    decision_id: UUID | None,
) -> QuestionState:
    change.log(
        NewStep(
            subject_id=question.question_id,
            action=action,
            entry_type="user_clarification",
            summary=f"{action.capitalize()} {question.ref}",
            reasoning=answer,
            related_entries=[decision_id] if decision_id else [],
        )
    )
    change.show(QuestionEvent(change=action, ref=question.ref))
    is_open = action == "reopened"
    return _update(change, question, is_open, answer, None if is_open else decision_id)


def _update(
    change: Change, question: Question, is_open: bool, answer: str | None, decision_id: UUID | None
) -> QuestionState:
    return change.tx.one(
        QuestionState,
        f"""UPDATE questions SET open = %s, answer = %s, decision_id = %s, change_num = %s,
                resolved_by = CASE WHEN NOT %s THEN coalesce(resolved_by, %s) END
            WHERE question_id = %s RETURNING {_COLUMNS}""",
        (is_open, answer, decision_id, change.number, is_open, change.access.user_id,
         question.question_id),
    )  # fmt: skip


def _where(tx: Tx, access: Access, model: type[_Q], condition: str, *params: object) -> list[_Q]:
    columns = _WORDS if model is Question else _COLUMNS
    sql = f"SELECT {columns} FROM questions WHERE project_id = %s AND {condition} ORDER BY number"
    return tx.all(model, sql, (access.project_id, *params))
