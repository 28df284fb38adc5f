"""One row for each page or issue: what was sent, what became of it, and what it waits for."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any, Literal, Self
from uuid import UUID

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.remote import Remote
from whyledger.publishing.tickets import Ticket

Kind = Literal["page", "epic", "story", "task"]
State = Literal[
    "pending", "sending", "unknown", "failed", "stopped", "published", "kept", "removed", "followed"
]
SET_ASIDE = ("removed", "followed")
"""The states of an issue that is no longer an item: its story is gone, or has a follow-up."""


class Publication(DeferredModel):
    item_id: str
    kind: Kind
    title: str
    state: State
    external_id: str | None = None
    external_url: str | None = None
    problem: PublishProblem | None = None
    remote: Remote | None = None


class Live(Publication):
    artifact_id: UUID
    live_version: int | None
    """The version whose text the site has. None while its first publish is under way."""


class Write(DeferredModel):
    """Enough to recognise one write later. `fields` holds a hash of each Jira field."""

    digest: str
    fields: dict[str, str] = {}
    version: int | None = None
    page_id: str | None = None
    title: str | None = None
    labelled: bool = False
    at: datetime | None = None
    declined: bool = False
    """The PM kept Jira's text instead, so `fields` are still those of the write before."""
    comment: str | None = None
    """The marker of a comment that was sent in place of the text."""
    ours: dict[str, str] = {}
    """Set by adopting or pulling: a hash of each field as the document then had it.

    Markdown cannot say everything as Jira does, so a field is not sent while it still has that.
    """


class Row(Publication):
    artifact_id: UUID
    destination: str
    position: int
    marker: str
    written: Write | None = None
    in_doubt: Write | None = None
    answer: Literal["create", "overwrite", "keep", "comment", "follow_up", "reopen"] | None = None
    ticket: Ticket = Ticket()
    linked_to: str | None = None
    remote_id: str | None = None
    """Jira's id. An issue that release 0.2.0 published has none until it is next read."""
    first_key: str | None = None
    """Set once the issue has moved."""

    @property
    def lasting_key(self) -> str | None:
        """The key in the hashes of an epic's stories, so that moving the epic changes none."""
        return self.first_key or self.external_id

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    @property
    def reference(self) -> str:
        """What finds its issue, wherever that has moved."""
        return self.remote_id or self.external_id or ""

    def with_ticket(self, **changes: Any) -> Self:
        return self.but(ticket=self.ticket.but(**changes))

    def found_at(self, external_id: str, url: str, remote_id: str | None = None) -> Self:
        """The row once reading its own page or issue has given this address."""
        first_key = self.first_key if external_id == self.external_id else self.lasting_key
        return self.but(
            external_id=external_id,
            external_url=url,
            remote_id=remote_id or self.remote_id,
            first_key=first_key,
        )

    def arrived(self, write: Write) -> Self:
        """The row once the site is known to hold `write`, or the PM has declined it."""
        row = self.but(written=write, in_doubt=None)
        if self.remote is None or write.declined:
            return row
        now = {"state": "same", "checked_at": datetime.now(UTC), "error": None}
        return row.but(remote=self.remote.model_copy(update=now))

    def unchecked(self, cause: str) -> Self:
        """The row after a failed check. What was last found stays, with its time."""
        return self.but(remote=(self.remote or Remote()).model_copy(update={"error": cause}))

    @property
    def added(self) -> list[str]:
        return self.remote.added if self.remote else []

    def with_added(self, keys: Collection[str]) -> Self:
        ordered = sorted(keys, key=lambda key: (len(key), key))
        return self.but(remote=self.remote and self.remote.model_copy(update={"added": ordered}))

    def relinked(self, external_id: str | None) -> Self:
        """The row for another page or issue, or for none, so nothing known of the old one holds."""
        known = ("external_url", "remote_id", "first_key", "remote", "linked_to")
        ticket = Ticket(follows=self.ticket.follows)
        return self.but(**dict.fromkeys(known), external_id=external_id, ticket=ticket)

    def holds(self, digest: str) -> bool:
        """Whether this content is known to have been dealt with."""
        if self.remote and self.remote.missing:
            return False
        return self.in_doubt is None and self.written is not None and self.written.digest == digest

    def answered(self, seen: str | None) -> str | None:
        """The PM's answer, if things are still as the PM saw them."""
        return self.answer if self.problem and self.problem.seen == seen else None

    def to_be_reread(self) -> Self:
        """No content counts as dealt with, so the next send looks at the site."""
        return self.but(written=self.written and self.written.model_copy(update={"digest": ""}))

    def finished(self) -> Self:
        state = "kept" if self.written and self.written.declined else "published"
        return self.but(state=state, problem=None, answer=None)


def of_artifacts(tx: Tx, artifacts: Iterable[ArtifactRow]) -> dict[UUID, list[Publication]]:
    """Each artifact's items at its latest destination; an empty list if it has none."""
    found: dict[UUID, list[Publication]] = {each.artifact_id: [] for each in artifacts}
    for row in tx.rows(
        """SELECT artifact_id, item_id, kind, title, state, external_id, external_url, remote,
                  CASE WHEN state IN ('unknown', 'failed', 'stopped') THEN problem END AS problem
           FROM publications WHERE artifact_id = ANY(%s) AND current ORDER BY position, item_id""",
        (list(found),),
    ):
        found[row["artifact_id"]].append(Publication.model_validate(row))
    return found


def at(tx: Tx, artifact: ArtifactRow, destination: str) -> dict[str, Row]:
    rows = tx.all(
        Row,
        """SELECT * FROM publications WHERE artifact_id = %s AND destination = %s
           ORDER BY position, item_id""",
        (artifact.artifact_id, destination),
    )
    return {row.item_id: row for row in rows}


def stored(tx: Tx, row: Row) -> Row | None:
    return tx.first(
        Row,
        "SELECT * FROM publications WHERE (artifact_id, destination, item_id) = (%s, %s, %s)",
        (row.artifact_id, row.destination, row.item_id),
    )


def save(tx: Tx, rows: Iterable[Row]) -> None:
    tx.run(
        """INSERT INTO publications
           SELECT * FROM jsonb_populate_recordset(NULL::publications, %s)
           ON CONFLICT (artifact_id, destination, item_id) DO UPDATE SET
               current = true, position = excluded.position, kind = excluded.kind,
               title = excluded.title, state = excluded.state, external_id = excluded.external_id,
               external_url = excluded.external_url, written = excluded.written,
               in_doubt = excluded.in_doubt, problem = excluded.problem, answer = excluded.answer,
               marker = excluded.marker, ticket = excluded.ticket,
               linked_to = excluded.linked_to, remote_id = excluded.remote_id,
               first_key = excluded.first_key, remote = excluded.remote""",
        (jsonb([row.model_dump() | {"current": True, "synced_at": "now"} for row in rows]),),
    )


def rename(tx: Tx, row: Row, item_id: str) -> None:
    tx.run(
        """UPDATE publications SET item_id = %s
           WHERE (artifact_id, destination, item_id) = (%s, %s, %s)""",
        (item_id, row.artifact_id, row.destination, row.item_id),
    )


def mark_live(tx: Tx, artifact: ArtifactRow) -> None:
    """Note that the items which were sent now hold the current version's text, and who sent it."""
    tx.run(
        """UPDATE publications SET live_version = %s WHERE artifact_id = %s AND current
           AND (state = 'published' OR in_doubt IS NOT NULL AND live_version IS NULL)""",
        (artifact.version, artifact.artifact_id),
    )
    sql = "UPDATE publications SET sent_by = %s WHERE artifact_id = %s"
    tx.run(sql, (artifact.access.user_id, artifact.artifact_id))


def mark_adopted(tx: Tx, artifact: ArtifactRow, item_ids: Sequence[str]) -> None:
    """Only these hold the current version's text: the others' edits may be unpublished."""
    sql = "UPDATE publications SET live_version = %s WHERE artifact_id = %s AND item_id = ANY(%s)"
    tx.run(f"{sql} AND current", (artifact.version, artifact.artifact_id, list(item_ids)))


def live(tx: Tx, artifacts: Iterable[ArtifactRow]) -> list[Live]:
    """All that these artifacts have on a site, at any destination."""
    return tx.all(
        Live,
        """SELECT artifact_id, item_id, kind, title, state, external_id, external_url, remote,
                  live_version
           FROM publications WHERE artifact_id = ANY(%s) AND external_id IS NOT NULL
           ORDER BY current DESC, position, item_id""",
        ([each.artifact_id for each in artifacts],),
    )


def of_others(
    tx: Tx, artifact: ArtifactRow, destination: str, external_ids: Sequence[str]
) -> list[Row]:
    """The rows of other artifacts that hold these pages or issues."""
    return tx.all(
        Row,
        """SELECT * FROM publications
           WHERE artifact_id <> %s AND destination = %s AND external_id = ANY(%s)""",
        (artifact.artifact_id, destination, list(external_ids)),
    )


def release(
    tx: Tx, artifact: ArtifactRow, destination: str, external_ids: Sequence[str]
) -> list[str]:
    """Let go of these pages or issues, and return those that the artifact held."""
    return tx.values(
        """DELETE FROM publications
           WHERE artifact_id = %s AND destination = %s AND external_id = ANY(%s)
           RETURNING external_id""",
        (artifact.artifact_id, destination, list(external_ids)),
    )


def doubt_unanswered(tx: Tx, artifact: ArtifactRow) -> None:
    sql = "UPDATE publications SET state = 'unknown' WHERE artifact_id = %s AND state = 'sending'"
    tx.run(sql, (artifact.artifact_id,))


def replace(tx: Tx, artifact: ArtifactRow, destination: str, rows: list[Row]) -> None:
    """Make `rows` the artifact's items. Those at other destinations stay, in case it goes back."""
    tx.run(
        """DELETE FROM publications
           WHERE artifact_id = %s AND destination = %s AND item_id <> ALL(%s)""",
        (artifact.artifact_id, destination, [row.item_id for row in rows]),
    )
    tx.run(
        "UPDATE publications SET current = false WHERE artifact_id = %s AND destination <> %s",
        (artifact.artifact_id, destination),
    )
    save(tx, rows)
