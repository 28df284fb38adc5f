"""Taking in what the ledger has gained, so that turns and decisions need never wait for memory."""

from uuid import UUID

from whyledger.db.database import Database, Tx
from whyledger.memory.intake import chat, decisions, documents, questions
from whyledger.memory.tuning import Tuning
from whyledger.projects import projects
from whyledger.search.items import Scope
from whyledger.search.store import OPEN_TO_USER, WORK_OF_USER


def behind(tx: Tx, user_id: str | None, project_id: UUID | None = None) -> list[UUID]:
    return tx.values(
        f"""SELECT DISTINCT project_id FROM projects_behind()
            WHERE {WORK_OF_USER} AND (%(project)s::uuid IS NULL OR project_id = %(project)s)""",
        {"user": user_id, "project": project_id},
    )


def run(db: Database, tuning: Tuning, scope: Scope) -> bool:
    """Catch up wherever memory is behind, and say whether it was."""
    with db.autocommit() as tx:
        waiting = tx.values(
            f"""SELECT DISTINCT project_id FROM projects_behind()
                WHERE project_id = ANY(%(projects)s) AND {OPEN_TO_USER}""",
            scope.params,
        )
    for project_id in waiting:
        with db.transaction() as tx:
            of_project(tx, tuning, project_id)
    return bool(waiting)


def ledger_only(db: Database, tuning: Tuning, project_id: UUID) -> None:
    """Without the turns. With nothing new, it is one read and no lock."""
    with db.autocommit() as tx:
        if projects.unremembered_since(tx, project_id) is not None:
            with tx.connection.transaction():
                _of_ledger(tx, tuning, project_id)


def of_project(tx: Tx, tuning: Tuning, project_id: UUID) -> None:
    _of_ledger(tx, tuning, project_id)
    chat.take_in(tx, tuning, project_id)


def _of_ledger(tx: Tx, tuning: Tuning, project_id: UUID) -> None:
    """Locks the project, and leaves it locked."""
    projects.lock(tx, project_id)
    if (since := projects.unremembered_since(tx, project_id)) is not None:
        decisions.take_in(tx, tuning, project_id, since)
        questions.take_in(tx, project_id, since)
        documents.take_in(tx, project_id)
        projects.mark_remembered(tx, project_id)
