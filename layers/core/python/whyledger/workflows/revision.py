"""The revision machine's steps: write, wait for the verdict, and revise."""

from dataclasses import dataclass, replace

from whyledger import limits
from whyledger.actions import preferences, reports
from whyledger.actions.briefs import with_passages, writing_brief
from whyledger.actions.subjects import subject_of
from whyledger.artifacts import basis, lifecycle, origins, reviews
from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.new_text import NewText
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.ties import WriterRun
from whyledger.delegation.briefs import Writing, WritingBrief
from whyledger.errors import ChildFailed, Invalid, Overtaken, without_details
from whyledger.ledger import runs, usage
from whyledger.ledger.entries import Note, StepMoved, StepStatus
from whyledger.ledger.events import ChildEvent
from whyledger.memory.preferences.owner import Owner
from whyledger.projects import members, people
from whyledger.services import Services
from whyledger.workflows.steps import Call, by_name, held, stop_waiting

WRITING_LEASE_SECONDS = 960

NEXT = {
    "draft": "write",
    "revision_requested": "write",
    "revising": "write",
    "review": "wait",
    lifecycle.FAILED_DRAFT: "wait",
    "approved": "hand_over",
}
CAUSES = {
    "States.Timeout": "The writer took too long.",
    "Unavailable": "The writer could not be reached.",
}


@dataclass(frozen=True)
class Job:
    artifact: ArtifactRow
    work: WritingBrief | Writing
    """What to ask a writer for, or the text if code has written it."""
    told: WriterRun
    review_ids: list[int]


def load(services: Services, call: Call) -> str:
    with held(services, call.run) as (tx, artifact):
        if artifact.stage not in NEXT:
            runs.finish(tx, call.run)
        return NEXT.get(artifact.stage, "end")


def await_verdict(services: Services, call: Call) -> None:
    with held(services, call.run) as (tx, artifact):
        runs.wait(tx, call.run, call.token, still_waiting=NEXT.get(artifact.stage) == "wait")


def hand_over(services: Services, call: Call) -> None:
    """An approved artifact passes to the publish machine, which waits for the PM."""
    with held(services, call.run) as (tx, artifact):
        runs.wake(tx, "publish", artifact.access, artifact.artifact_id)


def write(services: Services, call: Call) -> None:
    services = services.acting_for(call.run.user_id)
    job = _begin(services, call.run)
    if job is None:
        return
    writer, work = KINDS[job.artifact.artifact_type].writer, job.work
    if isinstance(work, WritingBrief):
        work = with_passages(services.memory, job.artifact, work)
        work = preferences.for_writer(services.memory, job.artifact, writer.child, work)
    try:
        artifact = job.artifact
        with usage.recorded(
            services.db, "drafts", artifact.access.project_id, None, artifact.own_session_id
        ):
            writing = work if isinstance(work, Writing) else services.children.call(writer, work)
        _store(services, call.run, job, writing)
    except (ChildFailed, Invalid) as error:
        _fail(services, call.run, _for_the_team(services, job.artifact, error.detail))


def _for_the_team(services: Services, artifact: ArtifactRow, cause: str) -> str:
    """The details name the model and quote its provider, and a person's own are private."""
    if not services.settings.own_model or (plain := without_details(cause)) == cause:
        return cause
    with services.db.autocommit() as tx:
        if not members.ever_shared(tx, artifact.access):
            return cause
        name = people.names(tx, [artifact.access.user_id])[artifact.access.user_id]
    return f"The model that {name} connected failed. {plain}"


def record_failure(services: Services, call: Call) -> None:
    _fail(services, call.run, CAUSES.get(call.error, f"The writer stopped ({call.error})."))


def _begin(services: Services, run: runs.Run) -> Job | None:
    with services.db.transaction() as tx:
        locked = LockedArtifact.by_run(tx, run, WRITING_LEASE_SECONDS)
        if NEXT.get(locked.artifact.stage) != "write" or _stopped_by_undo(locked, run):
            return None
        if locked.artifact.status == "revision_requested":
            locked.move("start_revising", "being revised")
        artifact = locked.artifact
        _tell(locked, "started", "Revising" if artifact.version else "Drafting")
        work: WritingBrief | Writing
        if KINDS[artifact.artifact_type].by_code:
            work, seen = reports.write(tx, artifact)
        else:
            subject = subject_of(tx, artifact)
            work, seen = writing_brief(tx, artifact, subject), subject.seen
        requests = reviews.unanswered(tx, artifact)
        is_new = artifact.redraft or not artifact.version
        told = WriterRun(
            {each.decision_id: each for each in basis.states(tx, artifact.access)},
            was_refresh=is_new or any(not (x.feedback or x.inline_comments) for x in requests),
            outdated=origins.outdated(tx, artifact) if is_new else {},
            seen=seen,
        )
        review_ids = [each.review_id for each in requests]
        return Job(artifact, work, told, review_ids)


def _store(services: Services, run: runs.Run, job: Job, writing: Writing) -> None:
    try:
        content = limits.CONTENT.validate_python(writing.content)
    except ValueError as error:
        raise Invalid(
            f"The writer's text is empty, unreadable or over {limits.ARTIFACT_CHARS:,} characters."
        ) from error
    with services.db.autocommit() as tx:
        text = NewText.following(tx, job.artifact, job.artifact.title, content, writer=job.told)
    text = replace(text, left_out=writing.left_out)
    with services.db.transaction() as tx:
        locked = LockedArtifact.by_run(tx, run)
        if locked.artifact.version != text.follows or not _being_written(locked):
            raise Overtaken("This step was delivered twice, and the other has finished.")
        if _stopped_by_undo(locked, run):
            return
        _record_result(locked, "completed", writing.change_summary)
        kind = KINDS[job.artifact.artifact_type]
        owner = Owner(run.user_id, locked.artifact.own_session_id, agent=kind.writer.child)
        preferences.keep_notes(tx, owner, writing.store_context)
        locked.add_version("finish_writing", text, writing.change_summary, kind.author)
        if services.settings.has_model and not kind.by_code:  # else it stays on the PM's own list
            reviews.set_done(tx, locked.artifact, job.review_ids, True)
        _tell(locked, "finished", f"Version {locked.artifact.version} is ready for your review")


def _stopped_by_undo(locked: LockedArtifact, run: runs.Run) -> bool:
    """What was asked for while a change stood may only make sense with that change."""
    tx, artifact = locked.tx, locked.artifact
    requests = [] if artifact.redraft else reviews.unanswered(tx, artifact)
    if not requests or KINDS[artifact.artifact_type].by_code:
        return False
    if not (back := basis.restored_since(tx, artifact, requests[-1].created_at)):
        return False
    reviews.set_done(tx, artifact, [requests[-1].review_id], True)
    refs = f"{', '.join(back)} {'are' if back[1:] else 'is'}"
    fail(locked, f"{refs} back in force, so this revision was stopped.", run.user_id)
    return True


def _fail(services: Services, run: runs.Run, cause: str) -> None:
    with services.db.transaction() as tx:
        fail(LockedArtifact.by_run(tx, run), cause, run.user_id)


def fail(locked: LockedArtifact, cause: str, asked_by: str) -> None:
    """End a draft or a revision, if one is under way."""
    if locked.artifact.status == "revision_requested":
        locked.move("start_revising", "being revised")
    if _being_written(locked):
        _record_result(locked, "failed", cause)
        error = f"{cause} Request changes to try again, or edit the text yourself."
        row = locked.artifact
        # Instructions are words of a chat, and at rest only those of whoever began it are kept.
        kept = None if row.redraft and row.requested_by != asked_by else row.instructions
        locked.move(
            "fail_writing", "the writer failed", error=error, redraft=False, instructions=kept
        )
        _tell(locked, "failed", cause)


def _being_written(locked: LockedArtifact) -> bool:
    return locked.artifact.stage in lifecycle.RULES["finish_writing"].sources


def _record_result(locked: LockedArtifact, status: StepStatus, outcome: str) -> None:
    artifact = locked.artifact
    step = artifact.plan_step if artifact.redraft or not artifact.version else None
    locked.log(
        "result",
        "child_agent_result",
        f"{artifact.title}: {outcome}",
        source="child_agent",
        child_agent=KINDS[artifact.artifact_type].writer.child,
        payload=StepMoved(step_id=step, status=status, outcome_summary=outcome) if step else Note(),
    )


def _tell(locked: LockedArtifact, status: str, detail: str) -> None:
    artifact = locked.artifact
    agent = KINDS[artifact.artifact_type].writer.child
    locked.tell(
        ChildEvent(agent=agent, status=status, detail=detail, artifact_id=artifact.artifact_id)
    )


handle_writing = by_name({"write": write})
handle = by_name(
    {
        "load": load,
        "record_failure": record_failure,
        "await_verdict": await_verdict,
        "stop_waiting": stop_waiting,
        "hand_over": hand_over,
    }
)
