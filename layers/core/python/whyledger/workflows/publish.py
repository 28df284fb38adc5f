"""The publish machine's steps: wait for the PM, check, send, record, and wait for a retry."""

from collections import Counter
from datetime import UTC, datetime

from whyledger.artifacts.changes import LockedArtifact
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.ledger import runs
from whyledger.ledger.events import NoticeEvent
from whyledger.publishing import attempts, publications, target_checks, targets
from whyledger.publishing.attempts import Attempt
from whyledger.publishing.problems import PublishProblem
from whyledger.publishing.publications import Row
from whyledger.services import Services
from whyledger.workflows.publish_check import check_target
from whyledger.workflows.publish_comments import pull_comments
from whyledger.workflows.publish_release import release_taken
from whyledger.workflows.publish_sender import Sender
from whyledger.workflows.steps import Call, Progress, by_name, held, stop_waiting

NEXT = {"approved": "await_publish", "publishing": "check", "publish_failed": "await_retry"}


def load(services: Services, call: Call) -> Progress:
    run = call.run
    with held(services, run) as (tx, artifact):
        step = _next(tx, artifact)
        if step == "end" and artifact.status == "review":
            # Reading a page's comments took the place of the execution that awaited a verdict.
            runs.wake(tx, "revision", artifact.access, run.subject_id)
        elif step == "end":
            runs.finish(tx, run)
        return Progress(step)


def await_pm(services: Services, call: Call) -> None:
    with held(services, call.run) as (tx, artifact):
        waiting = _next(tx, artifact).startswith("await")
        runs.wait(tx, call.run, call.token, still_waiting=waiting)


def record(services: Services, call: Call) -> None:
    release_taken(services.db, call.run)
    with services.db.transaction() as tx:
        locked = LockedArtifact.by_run(tx, call.run)
        artifact = locked.artifact
        if artifact.status != "publishing":
            return
        attempt = attempts.started(tx, artifact)
        publications.mark_live(tx, artifact)
        rows = _live_rows(tx, artifact, attempt)
        ids = [row.external_id for row in rows if row.external_id]
        url = rows[0].external_url if rows else None
        outcome = _outcome(attempt, rows, artifact.publish_target)
        _record_result(locked, outcome, ids)
        locked.move(
            "finish_publishing",
            "published",
            jira_keys=ids if artifact.publish_target == "jira" else (),
            external_id=",".join(ids) or None,
            external_url=url,
            published_at=datetime.now(UTC),
            published_by=call.run.user_id,
        )
        text = " ".join(
            [f"“{artifact.title}”, version {artifact.version}, {outcome}", *attempt.notes]
        )
        locked.tell(NoticeEvent(text=text, artifact_id=artifact.artifact_id, url=url))


def record_failure(services: Services, call: Call) -> None:
    release_taken(services.db, call.run)
    with services.db.transaction() as tx:
        fail(LockedArtifact.by_run(tx, call.run))


def fail(locked: LockedArtifact) -> None:
    """End a publish, if one is under way."""
    tx, artifact = locked.tx, locked.artifact
    if artifact.status != "publishing":
        return
    attempt = attempts.started(tx, artifact)
    publications.doubt_unanswered(tx, artifact)
    attempt.problem = attempt.problem or PublishProblem(
        code="interrupted",
        detail="Publishing was interrupted. Retry; nothing will be created twice.",
    )
    attempts.save(tx, attempt)
    error = attempt.problem.detail
    # Until the check has passed, the rows are an earlier attempt's.
    rows = _live_rows(tx, artifact, attempt) if attempt.setup else []
    if rows:
        publications.mark_live(tx, artifact)
    if len(rows) > 1:
        states = Counter(row.state for row in rows)
        error += f" {states['published'] + states['kept']} of {len(rows)} issues are up to date"
        error += f"; {states['stopped']} wait for you." if states["stopped"] > 1 else "."
    _record_result(locked, f"was not published: {attempt.problem.code}.", [])
    locked.move("fail_publishing", "publishing failed", error=error)
    text = f"Publishing “{artifact.title}” stopped. {error}"
    locked.tell(NoticeEvent(text=text, artifact_id=artifact.artifact_id))


def _next(tx: Tx, artifact: ArtifactRow) -> str:
    attempt = attempts.get(tx, artifact)
    if attempt and attempt.comments_asked_at == artifact.updated_at:
        return "pull_comments"
    if artifact.status == "publishing" and artifact.publish_target == "none":
        return "record"
    step = NEXT.get(artifact.status, "end")
    if step.startswith("await"):
        check = target_checks.get(tx, artifact)
        return "check_target" if check and not check.done else step
    return step


def _live_rows(tx: Tx, artifact: ArtifactRow, attempt: Attempt) -> list[Row]:
    rows = publications.at(tx, artifact, attempt.destination).values()
    return [row for row in rows if row.state not in publications.SET_ASIDE]


def _outcome(attempt: Attempt, rows: list[Row], product: str) -> str:
    if not rows:
        return "is final."
    where = product.title()
    if attempt.site == targets.SANDBOX or (attempt.setup and attempt.setup.sandbox):
        where = f"the {where} sandbox on this computer, not to a real Atlassian site"
    if product == "confluence":
        return f"is published to {where}."
    kinds = Counter(row.kind for row in rows)
    plurals = {"epic": "epics", "story": "stories", "task": "tasks"}
    counted = " and ".join(f"{n} {kind if n == 1 else plurals[kind]}" for kind, n in kinds.items())
    left = [row for row in rows if row.state == "kept"]
    told = [x for x in left if x.ticket.told and x.written and x.written.comment]
    lists: dict[str, list[str | None]] = {
        "Left as in Jira": [row.external_id for row in left if row not in told],
        "Told in a comment": [row.external_id for row in told],
        "Follow-ups": [
            f"{x.external_id} to {x.ticket.follows.key}" for x in rows if x.ticket.follows
        ],
    }
    said = (f" {name}: {', '.join(map(str, keys))}." for name, keys in lists.items() if keys)
    return f"is published to {where}: {counted}.{''.join(said)}"


def _record_result(locked: LockedArtifact, outcome: str, external_ids: list[str]) -> None:
    artifact = locked.artifact
    if artifact.publish_target != "none":
        locked.log(
            "result",
            "child_agent_result",
            f"{artifact.title} {outcome}",
            source="child_agent",
            child_agent=artifact.publish_target,
            jira_keys=external_ids if artifact.publish_target == "jira" else [],
        )


handle = by_name(
    {
        "load": load,
        "await_pm": await_pm,
        "stop_waiting": stop_waiting,
        "check": lambda services, call: Sender(services, call.run).check(),
        "send": lambda services, call: Sender(services, call.run).send(),
        "record": record,
        "record_failure": record_failure,
        "check_target": check_target,
        "pull_comments": pull_comments,
    }
)
