"""The open questions of a project."""

from collections.abc import Collection
from uuid import UUID, uuid4

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict
from whyledger.ledger.events import QuestionEvent
from whyledger.ledger.project_ledger import Actor, Change, NewStep
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access


class Question(DeferredModel):
    question_id: UUID
    ref: str
    text: str


_COLUMNS = "question_id, 'Q-' || number AS ref, text"


def access_to(tx: Tx, user_id: str, question_id: UUID) -> Access:
    sql = "SELECT project_id FROM questions WHERE question_id = %s"
    return project_access(tx, user_id, tx.value(sql, (question_id,)), "question")


def ask(tx: Tx, actor: Actor, text: str) -> Question:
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
        Question,
        f"""INSERT INTO questions (
                question_id, project_id, session_id, asked_by, number, text, change_num)
            VALUES (%s, %s, %s, %s, %s, %s, %s) RETURNING {_COLUMNS}""",
        (question_id, access.project_id, actor.session_id, access.user_id, number, text,
         change.number),
    )  # fmt: skip
    change.name_session(text)
    change.show(QuestionEvent(change="opened", ref=question.ref))
    return question


def resolve(tx: Tx, actor: Actor, question_id: UUID, answer: str | None = None) -> Question:
    change = Change.begin(tx, actor)
    question = tx.first(
        Question,
        f"""UPDATE questions SET open = false, change_num = %s
            WHERE question_id = %s AND project_id = %s AND open RETURNING {_COLUMNS}""",
        (change.number, question_id, actor.access.project_id),
    )
    if question is None:
        raise Conflict("That question is not open in this project.")
    change.log(
        NewStep(
            subject_id=question_id,
            action="resolved",
            entry_type="user_clarification",
            summary=f"Resolved {question.ref}",
            reasoning=answer,
        )
    )
    change.show(QuestionEvent(change="resolved", ref=question.ref))
    return question


def open_in(tx: Tx, access: Access) -> list[Question]:
    return _where(tx, access, "open")


def by_ids(tx: Tx, access: Access, ids: Collection[UUID]) -> list[Question]:
    return _where(tx, access, "question_id = ANY(%s)", list(ids))


def made_in(tx: Tx, access: Access, session_id: UUID) -> list[Question]:
    return _where(tx, access, "session_id = %s", session_id)


def erase(change: Change, ids: Collection[UUID]) -> None:
    sql = "DELETE FROM questions WHERE question_id = ANY(%s) AND project_id = %s"
    change.tx.run(sql, (list(ids), change.access.project_id))


def _where(tx: Tx, access: Access, condition: str, *params: object) -> list[Question]:
    sql = f"SELECT {_COLUMNS} FROM questions WHERE project_id = %s AND {condition} ORDER BY number"
    return tx.all(Question, sql, (access.project_id, *params))
