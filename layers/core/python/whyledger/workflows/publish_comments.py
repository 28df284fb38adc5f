"""Turn a page's unresolved comments into a revision request."""

from pydantic import ValidationError

from whyledger.actions.publish import page_id_of
from whyledger.actions.reviews import Remarks, send_back
from whyledger.artifacts import store, versions
from whyledger.artifacts.changes import LockedArtifact
from whyledger.atlassian import page_skills
from whyledger.atlassian.page_skills import Comment
from whyledger.atlassian.skills import SiteError
from whyledger.ledger import runs
from whyledger.ledger.events import NoticeEvent
from whyledger.publishing import attempts
from whyledger.publishing.writer_calls import site_in
from whyledger.services import Services
from whyledger.workflows.publish_sender import LEASE_SECONDS
from whyledger.workflows.steps import Call


def pull_comments(services: Services, call: Call) -> None:
    run = call.run
    with services.db.transaction() as tx:
        runs.hold(tx, run, LEASE_SECONDS)
        artifact = store.get_for(tx, run.user_id, run.subject_id)
        page_id = page_id_of(tx, artifact, attempts.started(tx, artifact)) or ""
        site = site_in(services, tx, artifact.access)
    comments: list[Comment] = []
    failure = None
    try:
        found = site.ask(page_skills.READ_COMMENTS, page_skills.PageQuery(page_id=page_id)).found
        comments = found.comments if found else []
        failure = None if found else "Its page is archived or gone, so it has no comments to read."
    except SiteError as error:
        failure = f"Its comments could not be read. {error.detail}"
    outcome = "Its page has no open comments."
    with services.db.transaction() as tx:
        locked = LockedArtifact.by_run(tx, run)
        artifact, attempt = locked.artifact, attempts.started(tx, locked.artifact)
        if attempt.comments_asked_at != artifact.updated_at:
            return
        attempts.save(tx, attempt.model_copy(update={"comments_asked_at": None}))
        if comments:
            content = versions.get(tx, artifact, artifact.version).content
            try:
                remarks, actor = _remarks(content, comments), locked.change.actor
                remarks.version = artifact.version
                send_back(tx, actor, run.subject_id, "request_revision", remarks)
                outcome = f"Revising for the page's open comments ({len(comments)})."
            except ValidationError:
                failure = "Its comments are too long for one revision request; resolve some first."
        if failure:
            locked.update("its comments were not pulled in", error=failure)
        elif not comments and artifact.error:
            stopped = attempt.problem if artifact.status == "publish_failed" else None
            locked.update("its page has no open comments", error=stopped and stopped.detail)
        text = f"“{artifact.title}”: {failure or outcome}"
        locked.tell(NoticeEvent(text=text, artifact_id=run.subject_id))


def _remarks(content: str, comments: list[Comment]) -> Remarks:
    """A comment goes on the line that it quotes; one that cannot be placed goes in the feedback."""
    lines = [_letters(line) for line in versions.lines_of(content)]
    feedback, placed = ["Address the open comments from the Confluence page."], []
    for comment in comments:
        quoted = _letters(comment.selection)
        matches = [number for number, line in enumerate(lines, 1) if quoted and quoted in line]
        remark = f"On “{comment.selection}”: {comment.text}" if comment.selection else comment.text
        if len(matches) == 1:
            placed.append({"line": matches[0], "comment": remark})
        else:
            feedback.append(remark)
    return Remarks.model_validate({"feedback": "\n".join(feedback), "inline_comments": placed})


def _letters(text: str) -> str:
    """The page shows the text without its Markdown marks."""
    return "".join(filter(str.isalnum, text))
