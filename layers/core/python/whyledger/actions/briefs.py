"""The focused payload that a writer is sent."""

import re

from whyledger import references
from whyledger.actions import evidence
from whyledger.actions.subjects import Subject
from whyledger.artifacts import basis, citations, freshness, origins, reviews, versions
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
from whyledger.delegation.templates import builtin_template
from whyledger.ledger import decisions, journal, sessions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.sessions import Session
from whyledger.memory import promotion
from whyledger.memory.backend import Backend
from whyledger.memory.preferences import templates
from whyledger.projects import members
from whyledger.sources import brief_quotations, sources

_FINDINGS = 20
_HEADING = re.compile(r"^#{2,3} +(.*\S)", re.MULTILINE)
_REFERENCE = re.compile(rf"\b(?:{references.pattern('D')}|{references.pattern('S')})\b")


def decision_brief(decision: Decision) -> DecisionBrief:
    return DecisionBrief.model_validate(decision.model_dump())


def writing_brief(tx: Tx, artifact: ArtifactRow, subject: Subject) -> WritingBrief:
    access, session_id = artifact.access, artifact.own_session_id
    session = sessions.get(tx, access.user_id, session_id) if session_id else None
    requests = reviews.unanswered(tx, artifact)
    feedback = [each.feedback for each in requests if each.feedback]
    # A team reads what is written, so of a chat the writer gets only what was meant for it.
    is_shared = members.ever_shared(tx, access)
    asked_for_it = artifact.redraft or artifact.requested_by == access.user_id
    revision, instructions = None, artifact.instructions if asked_for_it else None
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
            forgotten=citations.gone_lines(
                current.content, citations.of_version(tx, artifact, current.version)
            ),
            typed_lines=typed_lines(versions.authorship(tx, artifact)),
        )
    elif feedback:  # a draft failed, so there is no text to revise
        instructions = "\n\n".join(filter(None, [instructions, *feedback]))
    return WritingBrief(
        artifact_type=artifact.artifact_type,
        title=artifact.title,
        project=access.project,
        project_brief=brief_quotations.current(tx, access) or None,
        intent=journal.replay(tx, session).intent if session and not is_shared else None,
        instructions=instructions,
        decisions=subject.decisions,
        dropped=subject.dropped,
        open_questions=subject.open_questions,
        answered_questions=subject.answered_questions,
        template=templates.own(tx, access.user_id, artifact.artifact_type),
        sources=(_documents(tx, artifact) or _brought_prds(tx, artifact))
        + (_findings(tx, session, only_kept=is_shared) if session else []),
        revision=revision,
    )


def with_passages(backend: Backend, artifact: ArtifactRow, brief: WritingBrief) -> WritingBrief:
    """Call it outside any transaction. With no model, only a new document can use any."""
    backlog = brief.artifact_type == "user_stories"
    if not backend.has_model and (backlog or brief.revision):
        return brief
    text = brief.revision.content if brief.revision else brief.template
    headings = _HEADING.findall(text or builtin_template(brief.artifact_type))
    wanted = evidence.Wanted(
        headings=["Requirements", "Constraints", "Users"] if backlog else headings,
        subject=" ".join([brief.title, *artifact.tags]),
        decisions=brief.decisions,
        source_ids=origins.source_ids(artifact),
    )
    return brief.model_copy(update={"passages": evidence.gather(backend, artifact.access, wanted)})


def _changes(tx: Tx, artifact: ArtifactRow, changed: list[freshness.Stale]) -> list[Change]:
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
            text=origins.own_text(tx, row, text),
            kind=row.artifact_type,
            url=row.external_url,
        )
        for row, text in origins.texts(tx, artifact)
    ]


def _brought_prds(tx: Tx, artifact: ArtifactRow) -> list[Source]:
    """Stories can be written from a source. Its references are not this project's."""
    ids = origins.source_ids(artifact) if artifact.artifact_type == "user_stories" else []
    return [
        Source(
            title=each.title,
            text=_REFERENCE.sub(
                lambda found: f"{found[0][0]}\N{EN DASH}{found[0][2:]}",
                sources.markdown(tx, artifact.access, each.source_id),
            ),
            kind="prd",
        )
        for each in (sources.by_ids(tx, artifact.access, ids) if ids else [])
        if each.kind == "document"
    ]


def _findings(tx: Tx, session: Session, *, only_kept: bool) -> list[Source]:
    found = [x for x in promotion.findings(tx, session.session_id) if x.kept or not only_kept]
    return [
        Source(title="Research finding", text=each.summary, kind="finding")
        for each in found[-_FINDINGS:]
    ]
