"""Finding decisions in review feedback and hand edits, for the PM to confirm."""

from uuid import UUID

from pydantic import Field

from whyledger.deferred import DeferredModel
from whyledger.errors import ModelFailed
from whyledger.ledger import decisions
from whyledger.memory import proposals
from whyledger.memory.backend import Backend
from whyledger.memory.engines import jobs
from whyledger.memory.engines.commits import committing
from whyledger.memory.engines.extraction import READING_CHARS
from whyledger.memory.engines.jobs import Job
from whyledger.memory.intake import documents
from whyledger.memory.proposals import Candidate
from whyledger.models.prompt_text import block, quoted
from whyledger.projects.access import owner_access

_DECISIONS_SHOWN = 50


class Proposed(DeferredModel):
    """The decisions that the text holds."""

    decisions: list[Candidate] = Field(max_length=50)


def run(backend: Backend, job: Job) -> None:
    """The job's subject is the id of a remark, which goes if its artifact is erased."""
    remark_id = UUID(job.subject)
    with backend.db.autocommit() as tx:
        remark = documents.remark(tx, remark_id)
        if remark is None:
            jobs.settle(tx, job)
            return
        recorded = decisions.in_force(tx, owner_access(tx, job.project_id))[-_DECISIONS_SHOWN:]
    words, found_in = remark.text, remark.found_in
    known = block("recorded", *(quoted("decision", each.summary) for each in recorded))
    found: list[Candidate] = []
    for start in range(0, len(words), READING_CHARS):
        found += _read(backend, job, known, found_in, words[start : start + READING_CHARS])
    with committing(backend, job, []) as tx:
        if documents.drop_remark(tx, remark_id):
            for each in found:
                proposals.add(tx, job.place, each, found_in, artifact_id=remark.artifact_id)
        jobs.settle(tx, job)


def _read(backend: Backend, job: Job, known: str, found_in: str, words: str) -> list[Candidate]:
    def check(answer: Proposed) -> list[Candidate]:
        sound = [candidate for each in answer.decisions if (candidate := each.checked(words))]
        if answer.decisions and not sound:
            raise ModelFailed("Nothing that the model quoted was written.", code="model_nonsense")
        return sound

    material = f"{known}\n{quoted(found_in, words)}".strip()
    return backend.ask(job.place, "propose", material, Proposed, check)
