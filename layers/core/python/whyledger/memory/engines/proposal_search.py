"""Finding decisions in review feedback and hand edits, for the PM to confirm."""

from uuid import UUID

from pydantic import BaseModel, Field

from whyledger.db.database import Tx
from whyledger.errors import ModelFailed
from whyledger.ledger import decisions
from whyledger.memory import proposals
from whyledger.memory.backend import Backend
from whyledger.memory.engines import jobs
from whyledger.memory.engines.commits import committing
from whyledger.memory.engines.extraction import READING_CHARS
from whyledger.memory.engines.jobs import Job
from whyledger.memory.proposals import Candidate
from whyledger.models.prompt_text import block, quoted
from whyledger.projects.access import access_to

_DECISIONS_SHOWN = 50


class Proposed(BaseModel):
    """The decisions that the text holds."""

    decisions: list[Candidate] = Field(max_length=50)


def run(backend: Backend, job: Job) -> None:
    """The job's subject is `review/ARTIFACT/REVIEW` or `edit/ARTIFACT/VERSION`."""
    kind, artifact, number = job.subject.split("/")
    artifact_id = UUID(artifact)
    found_in: proposals.FoundIn = "review" if kind == "review" else "edit"
    with backend.db.autocommit() as tx:
        words = _feedback(tx, int(number)) if kind == "review" else _added(tx, artifact_id, number)
        recorded = decisions.in_force(tx, access_to(tx, job.user_id, job.project_id))[
            -_DECISIONS_SHOWN:
        ]
    known = block("recorded", *(quoted("decision", each.summary) for each in recorded))
    found: list[Candidate] = []
    for start in range(0, len(words), READING_CHARS):
        found += _read(backend, job, known, found_in, words[start : start + READING_CHARS])
    with committing(backend, job, []) as tx:
        if tx.value("SELECT true FROM artifacts WHERE artifact_id = %s", (artifact_id,)):
            for each in found:
                proposals.add(
                    tx, job.user_id, job.project_id, each, found_in, artifact_id=artifact_id
                )
        jobs.settle(tx, job)


def _read(backend: Backend, job: Job, known: str, found_in: str, words: str) -> list[Candidate]:
    def check(answer: Proposed) -> list[Candidate]:
        sound = [candidate for each in answer.decisions if (candidate := each.checked(words))]
        if answer.decisions and not sound:
            raise ModelFailed("Nothing that the model quoted was written.", code="model_nonsense")
        return sound

    material = f"{known}\n{quoted(found_in, words)}".strip()
    return backend.ask(job.user_id, "propose", material, Proposed, check)


def _feedback(tx: Tx, review_id: int) -> str:
    review = tx.row("SELECT * FROM artifact_reviews WHERE review_id = %s", (review_id,))
    if review is None:
        return ""
    comments = [each["comment"] for each in review["inline_comments"]]
    return "\n".join([review["feedback"] or "", *comments]).strip()


def _added(tx: Tx, artifact_id: UUID, version: str) -> str:
    """The lines that a version brought in. A restored one has none."""
    texts = tx.values(
        """SELECT content FROM artifact_versions WHERE artifact_id = %s AND version <= %s
           ORDER BY version""",
        (artifact_id, int(version)),
    )
    if not texts or texts[-1] in texts[:-1]:
        return ""
    before = set(texts[-2].splitlines())
    return "\n".join(line for line in texts[-1].splitlines() if line not in before).strip()
