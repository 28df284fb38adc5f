"""What has changed in a person's projects, in a form that is cheap to poll."""

from hashlib import sha256

from pydantic import Field

from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import decisions, questions
from whyledger.projects import visits
from whyledger.projects.access import granted
from whyledger.sources import fingerprint


class Activity(DeferredModel):
    fingerprint: str = Field(description="Differs once any of the others does.")
    decisions: str = Field(description="Differs once a decision in the caller's projects has.")
    questions: str
    documents: str = Field(description="Also with a decision or a question, which they rest on.")
    sources: str = Field(description="Proposals count too.")
    project: str = Field(description="Names, briefs, members and review rules.")


def of(tx: Tx, user_id: str) -> Activity:
    within = granted(tx, user_id)
    parts = {
        "decisions": decisions.fingerprint(tx, within),
        "questions": questions.fingerprint(tx, within),
        "documents": visits.work_fingerprint(tx, user_id),
        "sources": fingerprint.of(tx, user_id, within),
        "project": visits.project_fingerprint(tx, user_id),
    }
    return Activity(fingerprint=sha256(str(parts).encode()).hexdigest()[:32], **parts)
