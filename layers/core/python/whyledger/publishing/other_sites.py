"""An artifact that was sent to one site, seen by someone who now publishes to another."""

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.publishing import attempts


def last_used(tx: Tx, artifact: ArtifactRow, site: str) -> str | None:
    """The site that the artifact was last sent to, unless that is `site`."""
    attempt = attempts.get(tx, artifact)
    return attempt.site if attempt and attempt.destination and attempt.site != site else None


def place_on(tx: Tx, artifact: ArtifactRow, site: str) -> str | None:
    """The key of a space or project on this site in which the artifact has something."""
    key: str | None = tx.value(
        """SELECT min(split_part(destination, ' ', 2)) FROM publications
           WHERE artifact_id = %s AND starts_with(destination, %s || ' ')""",
        (artifact.artifact_id, site),
    )
    return key
