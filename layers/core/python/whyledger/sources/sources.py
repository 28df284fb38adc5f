"""Reading sources. A turn's text is its L1 item's, and each version lists its turns."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page
from whyledger.db.stamps import stamp
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.projects.access import access_to as project_access
from whyledger.projects.people import name_sql
from whyledger.search.store import ITEMS
from whyledger.sources.reading import Kind


class Source(DeferredModel):
    source_id: UUID
    ref: str
    project_id: UUID
    project: str
    name: str = Field(description="Of its latest file, or of the conversation that was sent.")
    conversation: str = Field(description="Under which memory keeps its turns.")
    title: str
    kind: Kind
    held_at: datetime | None = Field(description="Null if no date is known.")
    held_on: date | None = Field(description="The day where it was held: the one to show.")
    day_only: bool = Field(description="No hour is known, so `held_at` is noon in UTC.")
    in_force: bool = Field(description="False for a superseded or rejected decision record.")
    speakers: list[str]
    speaker_labels: dict[str, str] = Field(description="The speaker of each label in the file.")
    turn_count: int
    version: int
    warnings: list[str]
    created_by: str = Field("", description="Who first brought it in.")
    created_by_name: str = ""


class SourceTurn(DeferredModel):
    turn_id: UUID
    source_id: UUID
    version: int
    position: int
    external_id: str
    speaker: str | None
    heading: str | None
    text: str
    timestamp: datetime | None = Field(description="Null if no date is known.")


class SourceVersion(DeferredModel):
    version: int
    turn_count: int
    created_by: str
    created_by_name: str
    created_at: datetime


NAMES = f"""(SELECT source_id, project_id, number, 'S-' || number AS ref, version, name,
    conversation, title, kind, held_at, held_on, day_only, in_force, created_by, created_at,
    {stamp("sources", "source_id")} AS source_stamp FROM sources)"""
"""For other packages' queries to join."""
TURNS = """(SELECT turn_id, source_id, project_id, t.version, t.version = s.version AS is_current,
    position, external_id, heading, coalesce(speaker_names ->> label, label) AS speaker,
    held_at + make_interval(secs => seconds) AS timestamp
    FROM source_turns t JOIN sources s USING (source_id))"""
"""For other packages' queries to join. It has a row for each version that lists a turn."""
VERSIONS = "(SELECT source_id, version, created_by, created_at FROM source_versions)"
"""For other packages' queries to join."""

_SELECT = f"""
    SELECT s.*, 'S-' || number AS ref, project, said.*,
        {name_sql("s.created_by")} AS created_by_name,
        warnings || CASE WHEN held_at IS NULL THEN if_undated END AS warnings
    FROM sources s JOIN source_versions USING (source_id, version)
        JOIN {projects.NAMES} p USING (project_id),
        LATERAL (
            SELECT coalesce(sum(turns), 0) AS turn_count,
                coalesce(json_object_agg(label, coalesce(speaker_names ->> label, label)
                         ORDER BY first) FILTER (WHERE label IS NOT NULL), '{{}}') AS speaker_labels
            FROM (SELECT label, count(*) AS turns, min(position) AS first FROM source_turns t
                  WHERE (t.source_id, t.version) = (s.source_id, s.version) GROUP BY label) labels
        ) said
    WHERE project_id = ANY(%(projects)s)"""
_TURN = f"""t.*, (SELECT text FROM {ITEMS} i WHERE item_id = turn_id) FROM {TURNS} t
    WHERE project_id = %(project)s"""


class _Key(DeferredModel):
    source_id: UUID


def access_to(tx: Tx, user_id: str, source_id: UUID) -> Access:
    sql = "SELECT project_id FROM sources WHERE source_id = %s"
    return project_access(tx, user_id, tx.value(sql, (source_id,)), "source")


def get(tx: Tx, access: Access, source_id: UUID) -> Source:
    for source in by_ids(tx, access, [source_id]):
        return source
    raise NotFound("There is no such source.")


def by_ref(tx: Tx, access: Access, ref: str) -> Source:
    for source in _select(tx, [access], "number = %(key)s", references.number_of("S", ref)):
        return source
    raise NotFound(f"This project has no source {ref}.")


def by_ids(tx: Tx, access: Access, source_ids: Collection[UUID]) -> list[Source]:
    return _select(tx, [access], "source_id = ANY(%(key)s)", list(source_ids))


def in_project(tx: Tx, access: Access) -> list[Source]:
    """In the order of their references."""
    return _select(tx, [access], "true", None)


def list_in(tx: Tx, accesses: Sequence[Access], window: Window) -> Page[Source]:
    """The latest brought in first."""
    keys = page(
        tx,
        _Key,
        "SELECT source_id, created_at FROM sources WHERE project_id = ANY(%(projects)s)",
        {"projects": [each.project_id for each in accesses]},
        window,
        by=("created_at", "source_id"),
    )
    places = {key.source_id: place for place, key in enumerate(keys.items)}
    found = _select(tx, accesses, "source_id = ANY(%(key)s)", list(places))
    return Page(items=sorted(found, key=lambda each: places[each.source_id]), next=keys.next)


def versions(tx: Tx, access: Access, source_id: UUID) -> list[SourceVersion]:
    """The latest first."""
    return tx.all(
        SourceVersion,
        f"""SELECT v.version, v.created_by, v.created_at,
               {name_sql("v.created_by")} AS created_by_name,
               (SELECT count(*) FROM source_turns t
                WHERE (t.source_id, t.version) = (v.source_id, v.version)) AS turn_count
           FROM source_versions v JOIN sources USING (source_id)
           WHERE source_id = %s AND project_id = %s ORDER BY v.version DESC""",
        (source_id, access.project_id),
    )


def turns(
    tx: Tx,
    access: Access,
    source_id: UUID,
    version: int | None = None,
    *,
    after: int = 0,
    limit: int | None = None,
) -> list[SourceTurn]:
    """Those of a version, by default the current one, from beyond the position `after`."""
    return tx.all(
        SourceTurn,
        f"""SELECT {_TURN} AND source_id = %(source)s AND version = %(version)s
              AND position > %(after)s ORDER BY position LIMIT %(limit)s""",
        {
            "project": access.project_id,
            "source": source_id,
            "version": existing_version(tx, access, source_id, version),
            "after": after,
            "limit": limit,
        },
    )


def of_turns(tx: Tx, access: Access, turn_ids: Collection[UUID]) -> dict[UUID, SourceTurn]:
    """Each of these that is a source's turn, as it is in the last version that lists it."""
    found = tx.all(
        SourceTurn,
        f"SELECT {_TURN} AND turn_id = ANY(%(ids)s) ORDER BY version",
        {"project": access.project_id, "ids": list(turn_ids)},
    )
    return {turn.turn_id: turn for turn in found}


def all_turns(tx: Tx, access: Access, source_id: UUID) -> list[SourceTurn]:
    """Each turn of any version once, as it is in the last that lists it. The current come first."""
    found = tx.all(
        SourceTurn,
        f"SELECT DISTINCT ON (turn_id) {_TURN} AND source_id = %(source)s"
        " ORDER BY turn_id, version DESC",
        {"project": access.project_id, "source": source_id},
    )
    return sorted(found, key=lambda turn: (-turn.version, turn.position))


def markdown(tx: Tx, access: Access, source_id: UUID, version: int | None = None) -> str:
    """The whole text of a version. It holds no forgotten turn."""
    version = existing_version(tx, access, source_id, version)
    sql = "SELECT markdown FROM source_versions WHERE source_id = %s AND version = %s"
    whole: str | None = tx.value(sql, (source_id, version))
    return whole or as_text(turns(tx, access, source_id, version))


def as_text(said: Sequence[SourceTurn]) -> str:
    return "\n".join(f"{t.speaker}: {t.text}\n" if t.speaker else f"{t.text}\n" for t in said)


def existing_version(tx: Tx, access: Access, source_id: UUID, version: int | None) -> int:
    sql = "SELECT version FROM sources WHERE source_id = %s AND project_id = %s"
    latest: int | None = tx.value(sql, (source_id, access.project_id))
    if latest is None:
        raise NotFound("There is no such source.")
    if version is not None and not 1 <= version <= latest:
        raise NotFound(f"This source has no version {version}; its latest is {latest}.")
    return version or latest


def _select(tx: Tx, accesses: Sequence[Access], where: str, key: object) -> list[Source]:
    params = {"projects": [each.project_id for each in accesses], "key": key}
    return [
        Source(**row, speakers=list(dict.fromkeys(row["speaker_labels"].values())))
        for row in tx.rows(f"{_SELECT} AND {where} ORDER BY number", params)
    ]
