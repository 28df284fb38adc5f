"""The focused payload that a writer is sent."""

from whyledger.actions.subjects import Subject
from whyledger.artifacts import basis, origins, reviews, versions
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
from whyledger.ledger import decisions, journal, sessions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.sessions import Session
from whyledger.memory.preferences import templates


def decision_brief(decision: Decision) -> DecisionBrief:
    return DecisionBrief.model_validate(decision.model_dump())


def writing_brief(tx: Tx, artifact: ArtifactRow, subject: Subject) -> WritingBrief:
    access, session_id = artifact.access, artifact.own_session_id
    session = sessions.get(tx, access.user_id, session_id) if session_id else None
    requests = reviews.unanswered(tx, artifact)
    feedback = [each.feedback for each in requests if each.feedback]
    revision, instructions = None, artifact.instructions
    current = versions.current(tx, artifact)
    if current and not artifact.redraft:
        revision = Revision(
            content=current.content,
            feedback="\n\n".join(dict.fromkeys(feedback)) or None,
            inline_comments=[comment for each in requests for comment in each.inline_comments],
            changes=_changes(tx, artifact, subject.lag.stale),
            newer=[each.ref for each in subject.lag.newer],
            uncovered=[each.ref for each in subject.lag.uncovered],
            rescoped=[each.ref for each in subject.lag.amended if each.what == "scope"],
            typed_lines=typed_lines(versions.authorship(tx, artifact)),
        )
    elif feedback:  # a draft failed, so there is no text to revise
        instructions = "\n\n".join(filter(None, [instructions, *feedback]))
    return WritingBrief(
        artifact_type=artifact.artifact_type,
        title=artifact.title,
        project=access.project,
        intent=journal.replay(tx, session).intent if session else None,
        instructions=instructions,
        decisions=subject.decisions,
        dropped=subject.dropped,
        open_questions=subject.open_questions,
        answered_questions=subject.answered_questions,
        template=templates.own(tx, access.user_id, artifact.artifact_type),
        sources=_documents(tx, artifact) + (_findings(tx, session) if session else []),
        revision=revision,
    )


def _changes(tx: Tx, artifact: ArtifactRow, changed: list[basis.Stale]) -> list[Change]:
    access, ties, changes = artifact.access, basis.of_version(tx, artifact, artifact.version), []
    for stale in changed:
        now = decisions.successor(tx, access, stale.decision_id)
        as_written = ties[stale.decision_id].summary_version
        summary, _ = basis.wording_of(tx, access, stale.decision_id, as_written)
        changes.append(
            Change(
                ref=stale.ref,
                summary=summary,
                replaced_by=now.ref if now else None,
                sections=stale.sections,
            )
        )
    return changes


def _documents(tx: Tx, artifact: ArtifactRow) -> list[Source]:
    return [
        Source(
            title=text.title,
            text=origins.own_text(text),
            kind=row.artifact_type,
            url=row.external_url,
        )
        for row, text in origins.texts(tx, artifact)
    ]


def _findings(tx: Tx, session: Session) -> list[Source]:
    return [
        Source(title="Research finding", text=entry.summary, kind="finding")
        for entry in journal.query(tx, session, types=["research_finding"], limit=20)
    ]
