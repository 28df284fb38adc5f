"""A page as it was last sent, adopted or pulled, with the text that it stands for."""

from whyledger.artifacts.store import ArtifactRow
from whyledger.atlassian import markers
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.publishing.publications import Row


class PageCopy(DeferredModel):
    title: str
    content: str
    page_title: str
    body: str
    """Without the footer."""
    is_rendered: bool = False
    """It has nothing but what the renderer made, so an update has nothing to preserve."""

    @property
    def copy_id(self) -> str:
        return markers.digest(self.title, self.content, self.page_title, self.body)


def of(tx: Tx, artifact: ArtifactRow, row: Row | None) -> PageCopy | None:
    """None for a page that release 0.2.0 published."""
    if not (row and row.external_id and row.written):
        return None
    sql = "SELECT * FROM page_copies WHERE artifact_id = %s AND copy_id = %s"
    return tx.first(PageCopy, sql, (artifact.artifact_id, row.written.fields.get("copy")))


def add(tx: Tx, artifact: ArtifactRow, copy: PageCopy) -> None:
    """Call before a write names it. Those that no write names any longer go."""
    tx.run(
        """DELETE FROM page_copies c WHERE artifact_id = %s AND NOT EXISTS (
               SELECT FROM publications p WHERE p.artifact_id = c.artifact_id
               AND c.copy_id IN (written #>> '{fields,copy}', in_doubt #>> '{fields,copy}'))""",
        (artifact.artifact_id,),
    )
    ids = {"artifact_id": artifact.artifact_id, "copy_id": copy.copy_id}
    tx.run(
        """INSERT INTO page_copies SELECT * FROM jsonb_populate_record(NULL::page_copies, %s)
           ON CONFLICT DO NOTHING""",
        (jsonb(copy.model_dump() | ids),),
    )
