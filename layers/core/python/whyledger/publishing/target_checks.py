"""The PM's request to try a target without publishing. It lasts until the artifact changes."""

from typing import Any

from pydantic import Field

from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.publishing.problems import PublishProblem


class TargetCheck(DeferredModel):
    target_config: dict[str, Any]
    done: bool = False
    problem: PublishProblem | None = Field(None, description="What would stop a publish.")
    notes: list[str] = Field([], description="What a publish would leave out.")


def get(tx: Tx, artifact: ArtifactRow) -> TargetCheck | None:
    sql = "SELECT * FROM target_checks WHERE artifact_id = %s AND asked_at = %s"
    return tx.first(TargetCheck, sql, (artifact.artifact_id, artifact.updated_at))


def save(tx: Tx, artifact: ArtifactRow, check: TargetCheck) -> None:
    tx.run(
        """INSERT INTO target_checks SELECT * FROM jsonb_populate_record(NULL::target_checks, %s)
           ON CONFLICT (artifact_id) DO UPDATE SET
               asked_at = excluded.asked_at, target_config = excluded.target_config,
               done = excluded.done, problem = excluded.problem, notes = excluded.notes""",
        (
            jsonb(
                check.model_dump()
                | {"artifact_id": artifact.artifact_id, "asked_at": artifact.updated_at}
            ),
        ),
    )
