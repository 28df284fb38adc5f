"""What each version rests on. Staleness is derived from this, never stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from uuid import UUID

from pydantic import Field

from whyledger.artifacts.citations import Mention, Reliance, relied_on
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.ledger import decisions
from whyledger.ledger.decisions import DecisionRef, Status
from whyledger.projects.access import Access


class Stale(DecisionRef):
    status: Status
    sections: list[str] = Field(description="Empty when the text cites nothing.")
    item_ids: list[str]


class Dependant(ArtifactRow):
    cited: bool
    sections: list[str]
    item_ids: list[str]
    stale: bool


_CURRENT = "artifact_basis b JOIN artifacts a USING (artifact_id, version)"
_STALE = "(d.status <> 'active' AND b.acknowledged IS DISTINCT FROM d.change_num)"


def record(
    tx: Tx,
    artifact: ArtifactRow,
    version: int,
    mentions: Iterable[Mention],
    otherwise: Collection[UUID] | None = None,
) -> None:
    """Store what a new version cites, or if nothing, `otherwise` (by default all in force)."""
    rows = tx.rows(
        f"""SELECT d.decision_id, d.number, d.status, later.number AS successor
           FROM {decisions.STATES} d LEFT JOIN {decisions.STATES} later
               ON later.decision_id = d.superseded_by
           WHERE d.project_id = %s""",
        (artifact.project_id,),
    )
    cited = relied_on(mentions, {row["number"]: row["successor"] for row in rows})
    basis = {row["decision_id"]: cited[row["number"]] for row in rows if row["number"] in cited}
    if not cited:
        if otherwise is None:
            otherwise = [row["decision_id"] for row in rows if row["status"] == "active"]
        basis = dict.fromkeys(otherwise, Reliance())
    # A change that the PM has acknowledged stays so when the text is edited.
    tx.run(
        """INSERT INTO artifact_basis
           SELECT %(artifact)s, %(version)s, new.decision_id, %(cited)s, new.sections, new.item_ids,
                  old.acknowledged
           FROM jsonb_to_recordset(%(basis)s)
               AS new (decision_id uuid, sections text[], item_ids text[])
           LEFT JOIN artifact_basis old ON (old.artifact_id, old.version, old.decision_id)
               = (%(artifact)s, %(version)s - 1, new.decision_id)""",
        {
            "artifact": artifact.artifact_id,
            "version": version,
            "cited": bool(cited),
            "basis": jsonb([{"decision_id": key, **vars(each)} for key, each in basis.items()]),
        },
    )


def of_version(tx: Tx, artifact: ArtifactRow, version: int) -> list[UUID]:
    sql = "SELECT decision_id FROM artifact_basis WHERE artifact_id = %s AND version = %s"
    return tx.values(sql, (artifact.artifact_id, version))


def stale(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, list[Stale]]:
    """The changed decisions that each artifact's current version rests on."""
    found: defaultdict[UUID, list[Stale]] = defaultdict(list)
    for row in tx.rows(
        f"""SELECT artifact_id, decision_id, ref, summary, d.status, sections,
                   item_ids
            FROM {_CURRENT} JOIN {decisions.STATES} d USING (decision_id)
            WHERE artifact_id = ANY(%s) AND a.status <> 'rejected' AND {_STALE} ORDER BY number""",
        ([each.artifact_id for each in artifacts],),
    ):
        found[row["artifact_id"]].append(Stale.model_validate(row))
    return found


def newer(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, list[DecisionRef]]:
    """The decisions in force that were made since each artifact's current version."""
    found: defaultdict[UUID, list[DecisionRef]] = defaultdict(list)
    for row in tx.rows(
        f"""SELECT artifact_id, decision_id, ref, summary
           FROM artifacts a JOIN {decisions.STATES} d
               ON d.project_id = a.project_id AND d.number > a.seen_decision
           WHERE artifact_id = ANY(%s) AND a.version > 0 AND a.status <> 'rejected'
             AND d.status = 'active' ORDER BY number""",
        ([each.artifact_id for each in artifacts],),
    ):
        found[row["artifact_id"]].append(DecisionRef.model_validate(row))
    return found


def resting_on(tx: Tx, access: Access, decision_id: UUID) -> list[Dependant]:
    rows = tx.rows(
        f"""SELECT a.*, cited, sections, item_ids, {_STALE} AS stale
            FROM {_CURRENT} JOIN {decisions.STATES} d USING (decision_id)
            WHERE decision_id = %s AND a.project_id = %s AND a.status <> 'rejected'
            ORDER BY a.created_at""",
        (decision_id, access.project_id),
    )
    return [Dependant(**row, access=access) for row in rows]


def acknowledge(tx: Tx, artifact: ArtifactRow) -> None:
    tx.run(
        f"""UPDATE artifact_basis b SET acknowledged = d.change_num FROM {decisions.STATES} d
           WHERE d.decision_id = b.decision_id AND d.status <> 'active'
             AND b.artifact_id = %s AND b.version = %s""",
        (artifact.artifact_id, artifact.version),
    )
