"""A resolved question becomes views. They lead to the decision that answers it, or to itself."""

from uuid import UUID

from whyledger.db.database import Tx
from whyledger.ledger.long_term import DECISIONS, QUESTIONS
from whyledger.search import views
from whyledger.search.views import View


def take_in(tx: Tx, project_id: UUID, since: int) -> None:
    rows = tx.rows(
        f"""SELECT question_id, text, answer,
                CASE WHEN status NOT IN ('undone', 'erased') THEN decision_id END AS decision_id
            FROM {QUESTIONS} q LEFT JOIN {DECISIONS} d USING (decision_id)
            WHERE q.project_id = %s AND greatest(q.change_num, d.change_num) > %s""",
        (project_id, since),
    )
    if rows:
        views.replace(tx, project_id, {row.pop("question_id"): _views(**row) for row in rows})


def _views(text: str, answer: str | None, decision_id: UUID | None) -> list[View]:
    if not (answer or decision_id):
        return []
    return [View(text, views.QUESTION, decision_id), *map(View, views.pieces(answer))]
