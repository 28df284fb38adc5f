"""Which publications a sync looks at, when the next is due, and storing what it found."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from whyledger.artifacts.published import follow_move
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.projects import connections
from whyledger.projects.access import granted
from whyledger.publishing import attempts, publications
from whyledger.publishing.fingerprints import is_points
from whyledger.publishing.publications import SET_ASIDE, Row
from whyledger.publishing.remote import Changed

EVERY_MINUTES = 55
"""Just under an hour, so that an hourly sweep finds due what the one before it synced."""
_ON_A_SITE = "current AND external_id IS NOT NULL"


@dataclass(frozen=True)
class Published:
    """An artifact's pages or issues at its latest destination, and what reading them needs."""

    rows: list[Row]
    epic_key: str | None
    """The target's: the epic of the stories that name none."""
    points_field: str | None

    @property
    def site(self) -> str:
        return self.rows[0].destination.rpartition(" ")[0]


def published(tx: Tx, artifact: ArtifactRow) -> Published | None:
    if not (rows := _rows_of(tx, artifact)):
        return None
    attempt = attempts.get(tx, artifact)
    form = attempt.setup.forms.get("story") if attempt and attempt.setup else None
    written = (name for row in rows if row.written for name in row.written.fields)
    points_field = next(filter(is_points, written), form.points_field if form else None)
    return Published(rows, (artifact.target_config or {}).get("epic_key"), points_field)


def _rows_of(tx: Tx, artifact: ArtifactRow) -> list[Row]:
    return tx.all(
        Row,
        f"""SELECT * FROM publications WHERE artifact_id = %s AND {_ON_A_SITE}
            ORDER BY position, item_id""",
        (artifact.artifact_id,),
    )


def changed(tx: Tx, artifacts: Sequence[ArtifactRow]) -> defaultdict[UUID, Changed]:
    """An issue that is no longer one of the document's items may change freely."""
    rows = tx.rows(
        f"""SELECT artifact_id, bool_or(kind = 'page') AS is_page,
                count(*) FILTER (WHERE remote->>'state' = 'edited') AS edited,
                count(*) FILTER (WHERE remote->>'state' = 'archived') AS archived,
                count(*) FILTER (WHERE remote->>'state' = 'gone') AS gone,
                count(remote->>'error') AS failed
            FROM publications WHERE artifact_id = ANY(%s) AND {_ON_A_SITE} AND state <> ALL(%s)
            GROUP BY artifact_id""",
        ([each.artifact_id for each in artifacts], list(SET_ASIDE)),
    )
    return defaultdict(Changed, {row["artifact_id"]: Changed(**row) for row in rows})


def is_missing(tx: Tx, artifact: ArtifactRow) -> bool:
    """Whether the latest sync found its page, or any of its issues, archived or gone."""
    found = changed(tx, [artifact])[artifact.artifact_id]
    return bool(found.archived or found.gone)


def take_due(tx: Tx, most: int) -> dict[UUID, str | None]:
    """The artifacts that have waited longest, each with who last sent it. Now none is due."""
    rows = tx.rows(
        f"""WITH due AS (
                SELECT artifact_id FROM publications
                WHERE {_ON_A_SITE} AND synced_at < now() - make_interval(mins => %s)
                GROUP BY artifact_id ORDER BY min(synced_at) LIMIT %s),
            free AS (
                SELECT artifact_id, destination, item_id FROM publications
                WHERE artifact_id IN (SELECT * FROM due) FOR NO KEY UPDATE SKIP LOCKED)
            UPDATE publications SET synced_at = now()
            WHERE (artifact_id, destination, item_id) IN (SELECT * FROM free)
            RETURNING artifact_id, sent_by""",
        (EVERY_MINUTES, most),
    )
    senders = {row["artifact_id"]: row["sent_by"] for row in rows if row["sent_by"]}
    return {row["artifact_id"]: senders.get(row["artifact_id"]) for row in rows}


def store(tx: Tx, artifact: ArtifactRow, before: Sequence[Row], after: Sequence[Row]) -> list[Row]:
    """Keep what was found of each row that nothing has changed meanwhile. Lock the artifact first.

    Two rows can turn out to be one issue, linked under its old and its new key. The second keeps
    its old key. Atlassian answers alike for what is deleted and what is hidden, so a row that
    only a teammate's own connection finds gone stays as it was. Those rows are returned.
    """
    stored = {row.item_id: row for row in _rows_of(tx, artifact)}
    holders = {row.external_id: row.item_id for row in stored.values()}
    rows, moved, unseen = [], {}, []
    is_teammate = has_other_connection(tx, artifact)
    for old, new in zip(before, after, strict=True):
        if stored.get(old.item_id) != old:
            continue
        if is_teammate and _is_gone(new) and not _is_gone(old):
            unseen.append(old)
            continue
        if holders.setdefault(new.external_id, new.item_id) != new.item_id:
            new = old.but(remote=new.remote)
        if old.external_id and new.external_id and new.external_id != old.external_id:
            moved[old.external_id] = new.external_id, new.external_url or ""
        rows.append(new)
    publications.save(tx, rows)
    follow_move(tx, artifact, moved)
    if not unseen:  # or else the scheduled sync, with the publisher's connection, stays due
        sql = "UPDATE publications SET synced_at = now() WHERE artifact_id = %s"
        tx.run(sql, (artifact.artifact_id,))
    return unseen


def has_other_connection(tx: Tx, artifact: ArtifactRow) -> bool:
    """Than the member who published it. What fails then is the caller's trouble, not the team's."""
    caller = artifact.access.user_id
    sql = "SELECT max(sent_by) FROM publications WHERE artifact_id = %s"
    sender = tx.value(sql, (artifact.artifact_id,)) or caller
    if sender == caller or not granted(tx, sender, artifact.project_id):
        return False
    return any(connections.get(tx, each, "atlassian") for each in (caller, sender))


def _is_gone(row: Row) -> bool:
    return bool(row.remote and row.remote.state == "gone")
