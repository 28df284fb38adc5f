"""What each version rests on."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any, NamedTuple, Self
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.artifacts import seen, store
from whyledger.artifacts.coverage import covers
from whyledger.artifacts.seen import Seen
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.ledger import decision_log, decisions, project_ledger
from whyledger.ledger.decisions import Kind, Status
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
    change_num: int = 0
    kind: Kind = "decision"
    tags: list[str] = []

    @property
    def named(self) -> dict[str, Any]:
        """The fields of a `DecisionRef`."""
        ref = references.ref("D", self.number)
        return {"decision_id": self.decision_id, "ref": ref, "summary": self.summary}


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
    flagged: bool = False

    @classmethod
    def to(cls, decision: DecisionState) -> Self:
        return cls(
            decision_id=decision.decision_id,
            decision_version=decision.version,
            summary_version=decision.summary_version,
        )

    def holds(self, artifact_tags: Collection[str], decision: DecisionState) -> bool:
        """A text that does not state a decision rests on it while it covers it, or is flagged."""
        is_fixed = self.sections or self.flagged or decision.status == "erased"
        return bool(is_fixed) or covers(artifact_tags, decision)

    def is_stale(self, decision: DecisionState) -> bool:
        if decision.status == "active":
            return self.summary_version != decision.summary_version
        return (self.acknowledged or 0) < decision.changed_in


class VersionTie(Tie):
    artifact_id: UUID
    version: int
    stale: bool = Field(False, exclude=True)
    artifact_tags: list[str] = Field([], exclude=True)


class Group(NamedTuple):
    """The decisions that have the same kind and tags."""

    kind: Kind
    tags: list[str]
    in_force: list[int]


def groups(tx: Tx, access: Access) -> list[Group]:
    """Enough to say what a document covers, in far fewer rows than there are decisions."""
    rows = tx.rows(
        f"""SELECT kind, tags,
                coalesce(json_agg(number) FILTER (WHERE status = 'active'), '[]') AS in_force
            FROM {decisions.STATES} d WHERE project_id = %s GROUP BY kind, tags""",
        (access.project_id,),
    )
    return [Group(**row) for row in rows]


def covered(today: Iterable[Group], tags: Collection[str]) -> set[int]:
    """The numbers of the decisions in force that these tags cover."""
    return set().union(*(each.in_force for each in today if covers(tags, each)))


def states(tx: Tx, access: Access, ids: Collection[UUID] | None = None) -> list[DecisionState]:
    """The project's decisions, or these of them, in order."""
    if ids is None:
        return _states(tx, access, "true")
    return _states(tx, access, "d.decision_id = ANY(%s)", list(ids))


def numbered(tx: Tx, access: Access, numbers: Collection[int]) -> list[DecisionState]:
    return _states(tx, access, "d.number = ANY(%s::int[])", list(numbers)) if numbers else []


def _states(tx: Tx, access: Access, condition: str, *params: object) -> list[DecisionState]:
    return tx.all(
        DecisionState,
        f"""SELECT d.*, d.decision_version AS version, (SELECT number FROM {decisions.STATES} later
                WHERE later.decision_id = d.superseded_by) AS successor
            FROM {decisions.STATES} d WHERE d.project_id = %s AND {condition} ORDER BY d.number""",
        (access.project_id, *params),
    )


def save(tx: Tx, artifact: ArtifactRow, version: int, ties: Iterable[Tie]) -> None:
    rows = [VersionTie(**vars(x), artifact_id=artifact.artifact_id, version=version) for x in ties]
    tx.run(
        """INSERT INTO artifact_basis
           SELECT * FROM jsonb_populate_recordset(NULL::artifact_basis, %s)
           ON CONFLICT (artifact_id, version, decision_id) DO UPDATE SET
               acknowledged = excluded.acknowledged, kept_version = excluded.kept_version,
               summary_version = excluded.summary_version, flagged = excluded.flagged""",
        (jsonb(rows),),
    )


def of_version(tx: Tx, artifact: ArtifactRow, version: int) -> dict[UUID, Tie]:
    sql = "SELECT * FROM artifact_basis WHERE artifact_id = %s AND version = %s"
    return {tie.decision_id: tie for tie in tx.all(Tie, sql, (artifact.artifact_id, version))}


def restored_since(tx: Tx, artifact: ArtifactRow, moment: datetime) -> list[str]:
    """The references of what it rests on, or its successors, that came back in force since."""
    access = artifact.access
    own = states(tx, access, of_version(tx, artifact, artifact.version))
    later = (decisions.successor(tx, access, x.decision_id) for x in own if x.status != "active")
    refs = {x.decision_id: x.named["ref"] for x in own if x.status == "active"}
    refs |= {x.decision_id: x.ref for x in later if x}
    steps = project_ledger.steps_of(tx, access, refs)
    back = {x.subject_id for x in steps if x.action == "restored" and x.timestamp > moment}
    return [ref for key, ref in refs.items() if key in back]


def stated_in(tx: Tx, artifact: ArtifactRow) -> set[int]:
    """The numbers of the decisions that its current version cites or restates."""
    sql = f"""SELECT number FROM artifact_basis JOIN {decisions.STATES} d USING (decision_id)
              WHERE artifact_id = %s AND version = %s AND sections <> '{{}}'"""
    return set(tx.values(sql, (artifact.artifact_id, artifact.version)))


def wording_of(tx: Tx, access: Access, decision_id: UUID, version: int) -> tuple[str, str | None]:
    """The summary and reason of one version of a decision; blank once it is erased."""
    versions = decision_log.wordings(decision_log.steps(tx, access, decision_id))
    return (
        (versions[version - 1].summary, versions[version - 1].reasoning) if versions else ("", None)
    )


def seen_by_hand(tx: Tx, access: Access, tags: Collection[str]) -> Seen:
    """A person's text is taken to know the decisions, but not the answers to what it asks."""
    return Seen(in_force=covered(groups(tx, access), tags))


def covered_in_force(today: Iterable[DecisionState], tags: Collection[str]) -> set[int]:
    return {each.number for each in today if each.status == "active" and covers(tags, each)}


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
            SELECT b.*, a.tags AS artifact_tags
            FROM artifact_basis b JOIN artifacts a USING (artifact_id)
            WHERE decision_id = ANY(ARRAY(SELECT decision_id FROM family))
              AND project_id = %(project)s AND (decision_id = %(id)s OR acknowledged IS NOT NULL)
            ORDER BY decision_id = %(id)s""",
        {"id": decision_id, "project": access.project_id},
    )
    if ties:
        known = {x.decision_id: x for x in states(tx, access, {tie.decision_id for tie in ties})}
        ties = [tie for tie in ties if tie.holds(tie.artifact_tags, known[tie.decision_id])]
        for tie in ties:
            tie.stale = tie.is_stale(known[tie.decision_id])
    return {(tie.artifact_id, tie.version): tie for tie in ties}


def made_stale_by(tx: Tx, access: Access, decision_id: UUID) -> list[ArtifactRow]:
    stale = {key for key, tie in tied_to(tx, access, decision_id).items() if tie.stale}
    rows = store.by_ids(tx, access, {artifact_id for artifact_id, _ in stale}) if stale else []
    return [x for x in rows if x.status != "rejected" and (x.artifact_id, x.version) in stale]


def keep_stale(tx: Tx, artifact: ArtifactRow, decision_ids: Collection[UUID]) -> None:
    """Call it before tags change: these changes must stay to be answered, covered or not."""
    tx.run(
        """UPDATE artifact_basis SET flagged = true
           WHERE artifact_id = %s AND version = %s AND decision_id = ANY(%s)""",
        (artifact.artifact_id, artifact.version, list(decision_ids)),
    )


def acknowledge(tx: Tx, artifact: ArtifactRow, decision_ids: Collection[UUID]) -> None:
    """The current version still holds, with these decisions as they are now."""
    ties, then = (
        of_version(tx, artifact, artifact.version),
        seen.of_version(tx, artifact, artifact.version),
    )
    named = states(tx, artifact.access, decision_ids)
    for decision in named:
        then.kept[decision.number] = decision.change_num
        if tie := ties.get(decision.decision_id):
            tie.flagged = False
        if decision.status == "active":
            then.in_force.discard(decision.number)
            then.ended.discard(decision.number)
            if tie:
                tie.summary_version, tie.kept_version = decision.summary_version, decision.version
        elif tie:
            tie.acknowledged = decision.changed_in
    then.in_force |= covered_in_force(named, artifact.tags)
    seen.save(tx, artifact, artifact.version, then)
    save(tx, artifact, artifact.version, (ties[each] for each in ties.keys() & decision_ids))
