"""Hand work to the children: research, drafts and revisions."""

from typing import Literal

from whyledger.actions import artifacts
from whyledger.actions import research as research_actions
from whyledger.actions.artifacts import NewArtifact
from whyledger.actions.reviews import Remarks, send_back
from whyledger.agents.orchestrator.options import Draft
from whyledger.agents.orchestrator.replies import Reply, offering, quoting
from whyledger.agents.orchestrator.turn import Turn
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.store import ArtifactRow
from whyledger.delegation.briefs import RESEARCH, ArtifactType, Research
from whyledger.errors import ChildFailed, Unavailable
from whyledger.ledger import queue, quotes
from whyledger.ledger.parts import Text
from whyledger.ledger.queue import Offer


def draft(
    turn: Turn,
    artifact_type: ArtifactType,
    title: str,
    instructions: str | None = None,
    plan_step: int | None = None,
    if_exists: Literal["separate", "ask", "next_version"] = "ask",
) -> Reply:
    new = NewArtifact(
        artifact_type=artifact_type,
        title=title,
        publish_target=KINDS[artifact_type].target,
        instructions=instructions,
        if_exists=if_exists,
    )
    if if_exists == "ask" and (earlier := artifacts.made_before(turn.tx, turn.access, new)):
        again = Draft(**vars(new) | {"if_exists": "next_version"}, plan_step=plan_step)
        separate = again.model_copy(update={"if_exists": "separate"})
        asked = quoting(
            "This project has “{}” already. As its next version, a new draft updates what is "
            "published; the present text stays in its history.",
            quotes.title(earlier),
        )
        return asked + offering(
            [Offer("Draft its next version", again), Offer("Draft a separate one", separate)]
        )
    row = artifacts.create(turn.tx, turn.actor(), new, plan_step=plan_step)
    turn.agent = KINDS[artifact_type].writer.child
    turn.milestone = "A draft was started"
    how = (
        "" if turn.services.settings.has_model else " With no model, it is the template filled in."
    )
    return quoting("Drafting “{}” from the decisions, for your review.{}", quotes.title(row), how)


def revise(turn: Turn, artifact: ArtifactRow, feedback: str) -> Reply:
    remarks = Remarks(version=artifact.version, feedback=feedback)
    send_back(turn.tx, turn.actor(), artifact.artifact_id, "request_revision", remarks)
    turn.agent = KINDS[artifact.artifact_type].writer.child
    return quoting(
        "Revising “{}”. The new version comes to you for review.", quotes.title(artifact)
    )


def research(turn: Turn, question: str, plan_step: int | None = None) -> tuple[Research, Text]:
    """The result, and its answer as parts.

    It is written in the caller's step. A failure is recorded at once, and raised.
    """
    task = research_actions.ResearchTask(
        turn.user_id, turn.session_id, turn.turn_id, question, plan_step
    )
    turn.agent = RESEARCH.child
    brief, material = research_actions.brief_for(turn.memory, task)
    with queue.fenced(turn.services.db, turn.lease) as tx:
        research_actions.started(tx, task)
    try:
        result = turn.services.children.call(RESEARCH, brief)
    except (ChildFailed, Unavailable) as error:
        with queue.fenced(turn.services.db, turn.lease) as tx:
            research_actions.failed(tx, task, error.detail)
        raise ChildFailed(error.detail) from error
    answer = research_actions.finished(turn.tx, task, result, material)
    turn.milestone = "Research came back"
    return result, answer
