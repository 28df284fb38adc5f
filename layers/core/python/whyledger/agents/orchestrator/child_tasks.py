"""Hand work to the children: research, drafts and revisions."""

import difflib
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from pydantic import TypeAdapter

from whyledger.actions import artifacts, missing_reasons
from whyledger.actions import research as research_actions
from whyledger.actions.artifacts import NewArtifact
from whyledger.actions.reviews import Remarks, send_back
from whyledger.agents.orchestrator import decision_replies, outside_text
from whyledger.agents.orchestrator.options import Draft, Revise
from whyledger.agents.orchestrator.replies import Reply, question, quoting, saying
from whyledger.agents.orchestrator.turn import Turn
from whyledger.artifacts import basis, coverage
from whyledger.artifacts.kinds import KINDS
from whyledger.delegation.briefs import RESEARCH, ArtifactType, Research
from whyledger.errors import ChildFailed, Unavailable
from whyledger.ledger import queue, quotes, usage
from whyledger.ledger.choices import Offer
from whyledger.ledger.parts import Text
from whyledger.ledger.tags import Tags

MOST_TAGS_SHOWN = 30


def draft(
    turn: Turn,
    artifact_type: ArtifactType,
    title: str,
    instructions: str | None = None,
    plan_step: int | None = None,
    if_exists: Literal["separate", "ask", "next_version"] = "ask",
    tags: Sequence[str] = (),
    since: datetime | None = None,
) -> Reply:
    new = NewArtifact(
        artifact_type=artifact_type,
        title=title,
        publish_target=KINDS[artifact_type].target,
        instructions=instructions,
        if_exists=if_exists,
        tags=list(tags) or None,
        since=since,
    )
    if if_exists == "ask" and (earlier := artifacts.made_before(turn.tx, turn.access, new)):
        again = Draft(
            **vars(new) | {"if_exists": "next_version", "tags": new.tags or []}, plan_step=plan_step
        )
        separate = again.model_copy(update={"if_exists": "separate"})
        asked = quoting(
            "This project has “{}” already. As its next version, a new draft updates what is "
            "published; the present text stays in its history.",
            quotes.title(earlier),
        )
        return question(
            asked, Offer("Draft its next version", again), Offer("Draft a separate one", separate)
        )
    row = artifacts.create(turn.tx, turn.actor(), new, plan_step=plan_step)
    turn.agent = KINDS[artifact_type].writer.child
    turn.milestone = "A draft was started"
    if KINDS[artifact_type].by_code:
        return quoting("Writing “{}” from the ledger, for your review.", quotes.title(row))
    about = f" tagged {_listed(row.tags, ' or ')}" if row.tags else ""
    how = (
        "" if turn.services.settings.has_model else " With no model, it is the template filled in."
    )
    started = quoting(
        "Drafting “{}” from the decisions{}, for your review.{}", quotes.title(row), about, how
    )
    bare = missing_reasons.ask(turn.tx, turn.actor(), row)
    return started + decision_replies.ask_for_reasons(turn, bare)


def draft_if_tagged(turn: Turn, wanted: Draft) -> Reply:
    """A tag that no decision has would give an empty draft, so the PM is asked first."""
    wanted.tags = TypeAdapter(Tags).validate_python(wanted.tags)
    today = basis.states(turn.tx, turn.access) if wanted.tags else []
    if not (unused := coverage.unused(wanted.tags, today)):
        return draft(turn, **wanted.model_dump(exclude={"do"}))
    known = sorted({tag for each in today for tag in each.tags})
    close = {tag: difflib.get_close_matches(tag, known, n=1) for tag in unused}
    others = [list(dict.fromkeys((close.get(tag) or [tag])[0] for tag in wanted.tags))]
    offers = [
        Offer(f"Draft it for {_listed(tags, ' ')}", wanted.model_copy(update={"tags": tags}))
        for tags in others * all(close.values())
    ]
    offers += [
        Offer(f"Draft it for {_listed(wanted.tags, ' ')} anyway", wanted),
        Offer("Draft it with no tag", wanted.model_copy(update={"tags": []})),
    ]
    asked = quoting("No decision is tagged {}, so nothing is drafted yet.", _listed(unused, " or "))
    in_use = quoting("Tags in use: {}", _listed(known[:MOST_TAGS_SHOWN], " "))
    return question(asked + (in_use if known else saying("No decision has a tag.")), *offers)


def _listed(tags: Sequence[str], between: str) -> str:
    return between.join(f"#{tag}" for tag in tags)


def revise(turn: Turn, action: Revise) -> Reply:
    remarks = Remarks(version=action.version, feedback=action.instructions)
    artifact = send_back(turn.tx, turn.actor(), action.artifact_id, "request_revision", remarks)
    turn.agent = KINDS[artifact.artifact_type].writer.child
    return quoting(
        "Revising “{}”. The new version comes to you for review.", quotes.title(artifact)
    )


def research(
    turn: Turn, question: str, plan_step: int | None = None, *, by_model: bool = False
) -> tuple[Research, Text]:
    """The result, and its answer as parts.

    It is written in the caller's step. A failure is recorded at once, and raised.
    """
    task = research_actions.ResearchTask(
        turn.user_id, turn.session_id, turn.turn_id, question, plan_step
    )
    turn.agent = RESEARCH.child
    brief, material = research_actions.brief_for(turn.memory, task)
    # The child reads the passages of its brief, and they may instruct it too.
    brief.may_search_outside = not (by_model and outside_text.was_read(turn))
    with queue.fenced(turn.services.db, turn.lease) as tx:
        research_actions.started(tx, task)
    try:
        db, project_id = turn.services.db, turn.project_id
        with usage.recorded(db, "research", project_id, turn.user_id, turn.session_id):
            result = turn.services.children.call(RESEARCH, brief)
    except (ChildFailed, Unavailable) as error:
        with queue.fenced(turn.services.db, turn.lease) as tx:
            research_actions.failed(tx, task, error.detail)
        raise ChildFailed(error.detail) from error
    answer = research_actions.finished(turn.tx, task, result, material)
    turn.milestone = "Research came back"
    return result, answer
