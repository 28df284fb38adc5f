"""Close the issue of a removed story, and reopen it if the story returns, on the PM's word."""

from whyledger.atlassian import issue_skills, markers
from whyledger.atlassian.issue_skills import Issue, Move, Transition, TransitionQuery
from whyledger.atlassian.skills import SiteError
from whyledger.publishing.jira_writer import JiraWriter, is_refusal
from whyledger.publishing.problems import Blocked, PublishProblem, WayOut
from whyledger.publishing.publications import Row
from whyledger.publishing.tickets import Removal


def as_removed(jira: JiraWriter, row: Row, *, closed: bool = False) -> Row:
    """Close the issue if the PM has said how. Otherwise note the ways in which it could be.

    The status is read first, so a transition whose answer was lost is not sent again.
    """
    before, chosen = row.ticket.removal, row.ticket.transition
    if before and before.done:
        return row
    issue = jira.read(row.reference)
    now = Removal(
        status=issue.status if issue else "deleted",
        was_open=before is not None or bool(issue and not issue.done),
        done=issue is None or issue.done,
        transitions=_transitions(jira, row, to_done=True) if issue and not issue.done else [],
    )
    if before and chosen and not now.done:
        if now.status != before.status or chosen not in now.transitions:
            jira.note(f"{row.external_id} was not closed: it has changed, and is {now.status}.")
        else:
            sending = before.model_copy(update={"times_sent": before.times_sent + 1})
            row = jira.saved(row.with_ticket(removal=sending))
            move = Move(key=row.reference, transition=chosen)
            if jira.tried(issue_skills.MOVE_ISSUE, move, f"{row.external_id} was not closed."):
                return as_removed(jira, row.with_ticket(transition=None), closed=True)
    if (chosen or closed) and issue and now.done:
        jira.note(f"{row.external_id} is closed: {now.status}.")
        found = {"status": now.status, "category": "done"}
        row = row.but(remote=row.remote and row.remote.model_copy(update=found))
    return jira.saved(row.with_ticket(removal=now, transition=None))


def reopened(jira: JiraWriter, row: Row, issue: Issue) -> bool:
    """For a story that is back while its issue is closed. False if the PM leaves it closed."""
    seen = markers.digest(issue.issue_id, issue.status)
    answer, chosen = row.answered(seen), row.ticket.transition
    if answer == "keep":
        return False
    transitions = _transitions(jira, row, to_done=False)
    if answer == "reopen" and chosen and chosen in transitions:
        jira.writer.ask(issue_skills.MOVE_ISSUE, Move(key=row.reference, transition=chosen))
        return True
    ways: list[WayOut] = ["reopen", "create", "keep"] if transitions else ["create", "keep"]
    raise Blocked(
        PublishProblem(
            code="closed",
            detail=f"{issue.key} was closed ({issue.status}) while this story was out of the "
            f"document. {'Reopen it, create' if transitions else 'Create'} a new issue, or keep "
            "it closed.",
            ways_out=ways,
            transitions=transitions,
            url=issue.url,
            seen=seen,
        )
    )


def _transitions(jira: JiraWriter, row: Row, *, to_done: bool) -> list[Transition]:
    try:
        query = TransitionQuery(key=row.reference, to_done=to_done)
        return jira.writer.ask(issue_skills.READ_TRANSITIONS, query).transitions
    except SiteError as error:
        if not is_refusal(error):
            raise
        return []
