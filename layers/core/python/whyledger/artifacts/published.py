"""What a sync needs of artifacts, which changes neither their text nor their status."""

from collections.abc import Collection
from uuid import UUID

from whyledger.artifacts.kinds import PublishTarget
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel


class Publisher(DeferredModel):
    artifact_id: UUID
    project_id: UUID
    publish_target: PublishTarget
    user_id: str
    """Who last published it whole, or else who brought it in."""


def publishers(tx: Tx, artifact_ids: Collection[UUID]) -> list[Publisher]:
    return tx.all(
        Publisher,
        """SELECT artifact_id, project_id, publish_target,
                  coalesce(published_by, requested_by) AS user_id
           FROM artifacts WHERE artifact_id = ANY(%s)""",
        (list(artifact_ids),),
    )


def follow_move(tx: Tx, artifact: ArtifactRow, moved: dict[str, tuple[str, str]]) -> None:
    """Name each moved issue by its new key and address. `moved` has those by the old key."""
    old = (artifact.external_id or "").split(",")
    if moved.keys().isdisjoint(old):
        return
    keys = ",".join(moved[key][0] if key in moved else key for key in old)
    url = moved[old[0]][1] if old[0] in moved else artifact.external_url
    tx.run(
        "UPDATE artifacts SET external_id = %s, external_url = %s WHERE artifact_id = %s",
        (keys, url, artifact.artifact_id),
    )
