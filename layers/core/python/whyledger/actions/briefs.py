"""The focused payload that a writer is sent."""

from whyledger.artifacts import basis, reviews, store, versions
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.delegation.briefs import (
    Change,
    DecisionBrief,
    Revision,
    Source,
    WritingBrief,
    typed_lines,
)
from whyledger.ledger import decisions, journal, questions, sessions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.sessions import Session
from whyledger.memory.preferences import templates


def decision_brief(decision: Decision) -> DecisionBrief:
    return DecisionBrief.model_validate(decision.model_dump())


def writing_brief(tx: Tx, artifact: ArtifactRow, in_force: list[Decision]) -> WritingBrief:
    access, session_id = artifact.access, artifact.own_session_id
    session = sessions.get(tx, access.user_id, session_id) if session_id else None
    requests = reviews.unanswered(tx, artifact)
    feedback = [each.feedback for each in requests if each.feedback]
    revision, instructions = None, artifact.instructions
    if current := versions.current(tx, artifact):
        revision = Revision(
            content=current.content,
            feedback="\n\n".join(dict.fromkeys(feedback)) or None,
            inline_comments=[comment for each in requests for comment in each.inline_comments],
            changes=_changes(tx, artifact),
            typed_lines=typed_lines(versions.authorship(tx, artifact)),
        )
    elif feedback:  # the first draft failed, so there is no text to revise yet
        instructions = "\n\n".join(filter(None, [instructions, *feedback]))
    return WritingBrief(
        artifact_type=artifact.artifact_type,
        title=artifact.title,
        project=access.project,
        intent=journal.replay(tx, session).intent if session else None,
        instructions=instructions,
        decisions=[decision_brief(each) for each in in_force],
        open_questions=[each.text for each in questions.open_in(tx, access)],
        template=templates.own(tx, access.user_id, artifact.artifact_type),
        sources=_documents(tx, artifact) + (_findings(tx, session) if session else []),
        revision=revision,
    )


def _changes(tx: Tx, artifact: ArtifactRow) -> list[Change]:
    changes = []
    for stale in basis.stale(tx, [artifact])[artifact.artifact_id]:
        now = decisions.successor(tx, artifact.access, stale.decision_id)
        replaced_by = now.ref if now else None
        changes.append(Change(**stale.model_dump(), replaced_by=replaced_by))
    return changes


def _documents(tx: Tx, artifact: ArtifactRow) -> list[Source]:
    found = (
        next(
            (
                x
                for x in store.of_type(tx, artifact.access, kind)
                if x.version and x.status != "rejected"
            ),
            None,
        )
        for kind in KINDS[artifact.artifact_type].written_from
    )
    return [
        Source(
            title=row.title,
            text=versions.get(tx, row, row.version).content,
            kind=row.artifact_type,
            url=row.external_url,
        )
        for row in found
        if row
    ]


def _findings(tx: Tx, session: Session) -> list[Source]:
    return [
        Source(title="Research finding", text=entry.summary, kind="finding")
        for entry in journal.query(tx, session, types=["research_finding"], limit=20)
    ]
