"""Hand work to the children: research, drafts and revisions."""

from whyledger.actions import artifacts
from whyledger.actions import research as research_actions
from whyledger.actions.artifacts import NewArtifact, Remarks
from whyledger.agents.orchestrator.replies import Reply, quoting
from whyledger.agents.orchestrator.turn import Turn
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactRow
from whyledger.delegation.briefs import RESEARCH, ArtifactType, Research
from whyledger.errors import ChildFailed, Unavailable
from whyledger.ledger import queue


def draft(
    turn: Turn,
    artifact_type: ArtifactType,
    title: str,
    instructions: str | None = None,
    plan_step: int | None = None,
) -> Reply:
    new = NewArtifact(
        artifact_type=artifact_type,
        title=title,
        publish_target=KINDS[artifact_type].target,
        instructions=instructions,
    )
    row = artifacts.create(turn.tx, turn.actor(), new, plan_step=plan_step)
    turn.agent = KINDS[artifact_type].writer.child
    turn.milestone = "A draft was started"
    how = (
        "" if turn.services.settings.has_model else " With no model, it is the template filled in."
    )
    return quoting("Drafting “{}” from the decisions, for your review.{}", row.title, how)


def revise(turn: Turn, artifact: ArtifactRow, feedback: str) -> Reply:
    remarks = Remarks(version=artifact.version, feedback=feedback)
    artifacts.send_back(turn.tx, turn.actor(), artifact.artifact_id, "request_revision", remarks)
    turn.agent = KINDS[artifact.artifact_type].writer.child
    return quoting("Revising “{}”. The new version comes to you for review.", artifact.title)


def research(turn: Turn, question: str, plan_step: int | None = None) -> Research:
    """The result is written in the caller's step. A failure is recorded at once, and raised."""
    task = research_actions.ResearchTask(
        turn.user_id, turn.session_id, turn.turn_id, question, plan_step
    )
    turn.agent = RESEARCH.child
    brief = research_actions.brief_for(turn.memory, task)
    with queue.fenced(turn.services.db, turn.lease) as tx:
        research_actions.started(tx, task)
    try:
        result = turn.services.children.call(RESEARCH, brief)
    except (ChildFailed, Unavailable) as error:
        with queue.fenced(turn.services.db, turn.lease) as tx:
            research_actions.failed(tx, task, error.detail)
        raise ChildFailed(error.detail) from error
    research_actions.finished(turn.tx, task, result)
    turn.milestone = "Research came back"
    return result
