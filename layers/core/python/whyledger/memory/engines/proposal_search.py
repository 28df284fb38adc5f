"""Finding decisions in review feedback and hand edits, for the PM to confirm."""

from datetime import UTC, datetime
from uuid import UUID

from pydantic import Field

from whyledger.deferred import DeferredModel
from whyledger.errors import ModelFailed
from whyledger.ledger import decisions
from whyledger.memory.backend import Backend
from whyledger.memory.engines import candidates, jobs
from whyledger.memory.engines.candidates import Candidate, Known, Passage
from whyledger.memory.engines.commits import committing
from whyledger.memory.engines.extraction import READING_CHARS
from whyledger.memory.engines.jobs import Job
from whyledger.memory.intake import documents
from whyledger.models.prompt_text import block, quoted
from whyledger.projects.access import owner_access
from whyledger.sources.proposal_rows import NewProposal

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
    known = {each.ref: Known(each.decision_id, each.summary, each.decided_at) for each in recorded}
    found: list[NewProposal] = []
    for start in range(0, len(words), READING_CHARS):
        found += _read(backend, job, known, found_in, words[start : start + READING_CHARS])
    with committing(backend, job, []) as tx:
        if documents.drop_remark(tx, remark_id):
            origin = remark.model_dump(include={"found_in", "artifact_id", "title"})
            origin |= {"has_own_date": True, "decided_at": datetime.now(UTC)}
            candidates.propose(tx, job, [each.model_copy(update=origin) for each in found])
        jobs.settle(tx, job)


def _read(
    backend: Backend, job: Job, known: dict[str, Known], found_in: str, words: str
) -> list[NewProposal]:
    def check(answer: Proposed) -> list[NewProposal]:
        checked = (candidates.checked(x, Passage(words), [], known) for x in answer.decisions)
        sound = list(filter(None, checked))
        if answer.decisions and not sound:
            raise ModelFailed("Nothing that the model quoted was written.", code="model_nonsense")
        return sound

    recorded = block("recorded", *(each.shown("decision", ref) for ref, each in known.items()))
    material = f"{recorded}\n{quoted(found_in, words)}".strip()
    return backend.ask(job.place, "propose", material, Proposed, check)
