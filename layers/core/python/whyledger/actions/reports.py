"""The documents that code writes from the ledger: a decision log and a status update."""

from whyledger import moments, references
from whyledger.answers import reversals
from whyledger.answers.log_lines import log_lines
from whyledger.answers.update_lines import update_lines
from whyledger.artifacts import reviews, seen, versions
from whyledger.artifacts.coverage import covers
from whyledger.artifacts.seen import Seen
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.delegation.briefs import Writing
from whyledger.documents import reports
from whyledger.documents.prose import plain
from whyledger.ledger import decision_log, decisions, project_ledger
from whyledger.projects import projects


def write(tx: Tx, artifact: ArtifactRow) -> tuple[Writing, Seen]:
    """Its next text, with the PM's edits to the present one, and what it was written from."""
    access, tags = artifact.access, artifact.tags
    held = [each for each in decisions.in_force(tx, access) if covers(tags, each)]
    ended = [each for each in reversals.since(tx, access) if covers(tags, each.old)]
    about = " ".join(f"#{tag}" for tag in tags)
    subject = plain(f"{access.project}, on {about}" if tags else access.project)
    if artifact.artifact_type == "decision_log":
        steps = project_ledger.steps_of(tx, access, [each.decision_id for each in held])
        intro = f"The decisions of {subject}."
        body = log_lines(held, ended, decision_log.explained(steps))
    else:
        start = f"from {moments.day_of(artifact.since)}" if artifact.since else "from the start"
        intro = f"What changed in {subject}, {start} to {moments.current_day()}."
        body = update_lines(tx, artifact, held, ended)
    lines = [("title", f"# {plain(artifact.title)}"), ("title intro", intro), *body]
    known = Seen(
        change_num=projects.last_number(tx, access, "change_num"),
        in_force={references.number_in(each.ref) for each in held},
        ended={references.number_in(each.old.ref) for each in ended},
        generated=lines,
    )
    current = None if artifact.redraft else versions.current(tx, artifact)
    if current is None:
        text, summary = reports.written(lines), "Written from the ledger."
    else:
        before = seen.of_version(tx, artifact, current.version).generated
        text = reports.merged(before, current.content, lines)
        summary = "Brought up to date with the ledger. Your own edits are kept."
    asked = any(x.feedback or x.inline_comments for x in reviews.unanswered(tx, artifact))
    if asked or artifact.instructions:
        summary += " No model words this kind of document, so what you asked is left for you."
    return Writing(content=text, change_summary=summary), known
