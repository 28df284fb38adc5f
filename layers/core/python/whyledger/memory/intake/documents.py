"""The current text of each artifact becomes passages, for research to quote."""

from datetime import datetime
from uuid import UUID

from pydantic import BaseModel

from whyledger.db.database import Tx
from whyledger.memory import store
from whyledger.memory.engines import jobs
from whyledger.memory.items import NewItem, Place
from whyledger.search import passages, wording
from whyledger.search import store as index


class _Changed(BaseModel):
    artifact_id: UUID
    status: str
    version: int
    title: str
    created_at: datetime
    content: str | None
    """None if memory has this version already."""
    seen_version: int
    seen_review: int


def take_in(tx: Tx, user_id: str, project_id: UUID, since: int) -> None:
    changed = tx.all(
        _Changed,
        """SELECT a.artifact_id, a.status, a.version, v.title, v.created_at,
               CASE WHEN a.version IS DISTINCT FROM m.version THEN v.content END AS content,
               coalesce(m.version, 0) AS seen_version, coalesce(m.review_id, 0) AS seen_review
           FROM artifacts a JOIN artifact_versions v USING (artifact_id, version)
               LEFT JOIN memory_documents m USING (artifact_id)
           WHERE a.project_id = %s AND a.change_num > %s""",
        (project_id, since),
    )
    for artifact in changed:
        place = Place(user_id, project_id)
        if artifact.status == "rejected":
            _replace_passages(tx, place, artifact, [])
        elif artifact.content is not None:
            _replace_passages(tx, place, artifact, passages.split(artifact.content))
        _request_proposals(tx, user_id, project_id, artifact)


def _replace_passages(
    tx: Tx, place: Place, artifact: _Changed, current: list[passages.Passage]
) -> None:
    """A passage's id follows from its text, so one that is unchanged is not embedded again."""
    items = {}
    for passage in current:
        text = passage.titled
        item_id = wording.identity(place.project_id, artifact.artifact_id, text)
        items[item_id] = NewItem(
            item_id,
            "document",
            "passage",
            text,
            artifact.created_at,
            title=artifact.title,
            origin_kind="artifact",
            origin_id=str(artifact.artifact_id),
        )
    sql = "SELECT item_id FROM memory_items WHERE tier = 'document' AND origin_id = %s"
    index.remove(tx, set(tx.values(sql, (str(artifact.artifact_id),))) - set(items))
    store.add(tx, "memory", place, list(items.values()))


def _request_proposals(tx: Tx, user_id: str, project_id: UUID, artifact: _Changed) -> None:
    """Review feedback and hand edits may hold decisions that were never recorded."""
    subjects = tx.values(
        """SELECT 'review/' || artifact_id || '/' || review_id FROM artifact_reviews
           WHERE artifact_id = %(artifact_id)s AND review_id > %(seen_review)s
             AND (feedback <> '' OR inline_comments <> '[]')
           UNION ALL SELECT 'edit/' || artifact_id || '/' || version FROM artifact_versions
           WHERE artifact_id = %(artifact_id)s AND version > greatest(%(seen_version)s, 1)
             AND created_by = 'pm_edit'""",
        vars(artifact),
    )
    for subject in subjects:
        jobs.request(tx, user_id, project_id, "propose", subject)
    tx.run(
        """INSERT INTO memory_documents
           SELECT %(artifact_id)s, %(version)s, coalesce(max(review_id), 0) FROM artifact_reviews
           WHERE artifact_id = %(artifact_id)s
           ON CONFLICT (artifact_id)
           DO UPDATE SET version = excluded.version, review_id = excluded.review_id""",
        vars(artifact),
    )
