"""What each version rests on. Staleness is derived from this, never stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Self
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import store
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.ledger import decision_log, decisions
from whyledger.ledger.decisions import DecisionRef, Status
from whyledger.projects.access import Access


class DecisionState(DeferredModel):
    decision_id: UUID
    number: int
    summary: str
    status: Status
    successor: int | None
    version: int
    summary_version: int
    changed_in: int


class Tie(DeferredModel):
    """One decision that one version rests on. The table's columns say what each field holds."""

    decision_id: UUID
    decision_version: int
    summary_version: int
    cited: bool = False
    sections: list[str] = []
    item_ids: list[str] = []
    acknowledged: int | None = None
    kept_version: int | None = None
    listed_in: list[str] = []
    explained_in: list[str] = []

    @classmethod
    def to(cls, decision: DecisionState) -> Self:
        return cls(
            decision_id=decision.decision_id,
            decision_version=decision.version,
            summary_version=decision.summary_version,
        )

    def is_stale(self, decision: DecisionState) -> bool:
        if decision.status == "active":
            return self.summary_version != decision.summary_version
        return (self.acknowledged or 0) < decision.changed_in


class Stale(DecisionRef):
    status: Status = Field(description="`active` if its wording was amended.")
    version: int = Field(description="The decision's.")
    changed_in: int = Field(description="Rises when it, or what replaced it, changes again.")
    sections: list[str] = Field(description="Empty when no passage could be tied to it.")
    item_ids: list[str]


class Lag(DeferredModel):
    """How an artifact's current version lags behind the decisions."""

    stale: list[Stale] = Field([], description="Changed decisions that this version rests on.")
    newer: list[DecisionRef] = Field([], description="Made since, and neither cited nor kept.")
    amended: list[DecisionRef] = Field(
        [], description="Cited decisions whose reason has changed. A refresh brings that in."
    )

    @property
    def every(self) -> list[DecisionRef]:
        return [*self.stale, *self.newer, *self.amended]


class VersionTie(Tie):
    artifact_id: UUID
    version: int
    stale: bool = Field(False, exclude=True)


def states(tx: Tx, access: Access, ids: Collection[UUID] | None = None) -> list[DecisionState]:
    """The project's decisions, or these of them, in order."""
    return tx.all(
        DecisionState,
        f"""SELECT d.*, d.decision_version AS version, later.number AS successor
            FROM {decisions.STATES} d
                LEFT JOIN {decisions.STATES} later ON later.decision_id = d.superseded_by
            WHERE d.project_id = %(project)s
              AND (%(ids)s::uuid[] IS NULL OR d.decision_id = ANY(%(ids)s)) ORDER BY d.number""",
        {"project": access.project_id, "ids": None if ids is None else list(ids)},
    )


def save(tx: Tx, artifact: ArtifactRow, version: int, ties: Iterable[Tie]) -> None:
    rows = [VersionTie(**vars(x), artifact_id=artifact.artifact_id, version=version) for x in ties]
    tx.run(
        """INSERT INTO artifact_basis
           SELECT * FROM jsonb_populate_recordset(NULL::artifact_basis, %s)
           ON CONFLICT (artifact_id, version, decision_id) DO UPDATE SET
               acknowledged = excluded.acknowledged, kept_version = excluded.kept_version,
               summary_version = excluded.summary_version""",
        (jsonb(rows),),
    )


def of_version(tx: Tx, artifact: ArtifactRow, version: int) -> dict[UUID, Tie]:
    sql = "SELECT * FROM artifact_basis WHERE artifact_id = %s AND version = %s"
    return {tie.decision_id: tie for tie in tx.all(Tie, sql, (artifact.artifact_id, version))}


def wording_of(tx: Tx, access: Access, decision_id: UUID, version: int) -> tuple[str, str | None]:
    """The summary and reason of one version of a decision; blank once it is erased."""
    versions = decision_log.wordings(decision_log.steps(tx, access, decision_id))
    return (
        (versions[version - 1].summary, versions[version - 1].reasoning) if versions else ("", None)
    )


def behind(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, Lag]:
    """For each artifact that has a text and has not been rejected."""
    found: defaultdict[UUID, Lag] = defaultdict(Lag)
    standing = [each for each in artifacts if each.version and each.status != "rejected"]
    # Only the pairs in which something may have changed are read.
    rows = tx.rows(
        f"""SELECT a.artifact_id, d.*, to_jsonb(b) AS tie
            FROM artifacts a JOIN {decisions.STATES} d USING (project_id)
                LEFT JOIN artifact_basis b USING (artifact_id, version, decision_id)
            WHERE a.artifact_id = ANY(%s) AND (
                b.decision_id IS NOT NULL
                    AND (d.status <> 'active' OR d.decision_version <> b.decision_version
                         OR d.summary_version <> b.summary_version)
                OR d.number > a.seen_decision AND d.status = 'active') ORDER BY d.number""",
        ([each.artifact_id for each in standing],),
    )
    by_id = {each.artifact_id: each for each in standing}
    for row in rows:
        artifact, lag = by_id[row["artifact_id"]], found[row["artifact_id"]]
        decision = DecisionState(**row, version=row["decision_version"], successor=None)
        tie = Tie.model_validate(row["tie"]) if row["tie"] else None
        if tie and tie.is_stale(decision):
            where = {"sections": tie.sections, "item_ids": tie.item_ids}
            lag.stale.append(Stale(**row, **where, version=decision.version))
        elif decision.status != "active":
            continue
        elif tie and tie.sections:
            if tie.cited and decision.version not in (tie.decision_version, tie.kept_version):
                lag.amended.append(DecisionRef(**row))
        elif (
            decision.number > artifact.seen_decision
            and decision.decision_id not in artifact.kept_decisions
        ):
            lag.newer.append(DecisionRef(**row))
    return found


def stale(tx: Tx, artifact: ArtifactRow) -> list[Stale]:
    return behind(tx, [artifact])[artifact.artifact_id].stale


def tied_to(tx: Tx, access: Access, decision_id: UUID) -> dict[tuple[UUID, int], VersionTie]:
    """By artifact and version, past ones too, what rests on a decision.

    That includes what the PM said still holds after this decision replaced the one in its text.
    """
    ties = tx.all(
        VersionTie,
        f"""WITH RECURSIVE family AS (
                SELECT %(id)s::uuid AS decision_id
                UNION SELECT d.decision_id FROM {decisions.STATES} d
                JOIN family ON d.superseded_by = family.decision_id)
            SELECT b.* FROM family JOIN artifact_basis b USING (decision_id)
                JOIN artifacts a USING (artifact_id)
            WHERE project_id = %(project)s AND (decision_id = %(id)s OR acknowledged IS NOT NULL)
            ORDER BY decision_id = %(id)s""",
        {"id": decision_id, "project": access.project_id},
    )
    if ties:
        known = {x.decision_id: x for x in states(tx, access, {tie.decision_id for tie in ties})}
        for tie in ties:
            tie.stale = tie.is_stale(known[tie.decision_id])
    return {(tie.artifact_id, tie.version): tie for tie in ties}


def made_stale_by(tx: Tx, access: Access, decision_id: UUID) -> list[ArtifactRow]:
    stale = {key for key, tie in tied_to(tx, access, decision_id).items() if tie.stale}
    rows = store.by_ids(tx, access, {artifact_id for artifact_id, _ in stale}) if stale else []
    return [x for x in rows if x.status != "rejected" and (x.artifact_id, x.version) in stale]


def acknowledge(tx: Tx, artifact: ArtifactRow, decision_ids: Collection[UUID]) -> None:
    """The current version still holds, with these decisions as they are now."""
    ties, kept = of_version(tx, artifact, artifact.version), []
    for decision in states(tx, artifact.access, ties.keys() & decision_ids):
        tie = ties[decision.decision_id]
        if decision.status == "active":
            tie.summary_version, tie.kept_version = decision.summary_version, decision.version
        else:
            tie.acknowledged = decision.changed_in
        kept.append(tie)
    save(tx, artifact, artifact.version, kept)
