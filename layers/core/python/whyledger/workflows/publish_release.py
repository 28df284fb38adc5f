"""Once an artifact has taken over a page or an issue, the artifact that held it lets go."""

from whyledger.artifacts import store
from whyledger.artifacts.changes import LockedArtifact
from whyledger.db.database import Database
from whyledger.ledger import runs
from whyledger.ledger.project_ledger import Actor
from whyledger.publishing import attempts, claims, publications

_SENT = ("published", "kept")


def release_taken(db: Database, run: runs.Run) -> None:
    with db.autocommit() as tx:
        artifact = store.get_for(tx, run.user_id, run.subject_id)
        attempt = attempts.get(tx, artifact)
        if artifact.status != "publishing" or attempt is None or attempt.setup is None:
            return
        rows = publications.at(tx, artifact, attempt.destination).values()
        taken = [row.external_id for row in rows if row.external_id and row.state in _SENT]
        found = claims.claims_on(tx, artifact, attempt.destination, taken)
    # Each holder may be in another project, so each has a transaction of its own.
    for holder in {each.holder.artifact_id: each.holder for each in found}.values():
        with db.transaction() as tx:
            actor = Actor(holder.access, source="orchestrator")
            locked = LockedArtifact.by_pm(tx, actor, holder.artifact_id, role="viewer")
            if lost := publications.release(tx, locked.artifact, attempt.destination, taken):
                _let_go(locked, lost)


def _let_go(locked: LockedArtifact, lost: list[str]) -> None:
    artifact = locked.artifact
    rows = publications.of_artifacts(locked.tx, [artifact])[artifact.artifact_id]
    left = [row for row in rows if row.external_id and row.state not in publications.SET_ASIDE]
    config = dict(artifact.target_config or {})
    if config.get("page_id") in lost:
        del config["page_id"]
    locked.update(
        f"let go of {', '.join(lost)}, which another document took over",
        status="approved" if artifact.status == "published" and not left else artifact.status,
        external_id=",".join(row.external_id or "" for row in left) or None,
        external_url=left[0].external_url if left else None,
        target_config=config or None,
    )
