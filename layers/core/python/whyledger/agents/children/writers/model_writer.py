"""Write with a model. Code checks its work, marks what it cannot support, and lists the reasons."""

from collections.abc import Iterable

from whyledger.agents.children.writers.change_marks import with_marks
from whyledger.agents.children.writers.claims import Evidence
from whyledger.agents.children.writers.decision_list import with_lists
from whyledger.agents.children.writers.history import History
from whyledger.agents.children.writers.model_draft import Drafter
from whyledger.agents.children.writers.model_revision import Reviser
from whyledger.agents.children.writers.portions import Portions
from whyledger.delegation.briefs import Revision, Writing, WritingBrief
from whyledger.documents.prose import cited
from whyledger.limits import ARTIFACT_CHARS
from whyledger.settings import Settings


def draft(settings: Settings, brief: WritingBrief) -> Writing:
    writer = Drafter(settings, brief, Portions(brief), Evidence(brief), History(brief))
    text, in_force = writer.text(), writer.history.in_force
    # With no citation to go by, the reader is shown all that the writer was given.
    uncited = writer.calls == 1 and not writer.backlog and not cited(text) & in_force.keys()
    basis = "the ledger and the sources" if brief.passages else "the ledger"
    return _finished(writer, text, [f"Drafted from {basis}."], in_force if uncited else ())


def revise(settings: Settings, brief: WritingBrief, revision: Revision) -> Writing:
    writer = Reviser(settings, brief, Portions(brief), Evidence(brief), History(brief), revision)
    return _finished(writer, writer.text(), writer.summaries, ())


def _finished(
    writer: Drafter | Reviser, text: str, summaries: list[str], also: Iterable[str]
) -> Writing:
    backlog, done = writer.brief.artifact_type == "user_stories", list(dict.fromkeys(summaries))
    text, unsupported = writer.evidence.marked(text)
    text = with_marks(text, writer.history, backlog=backlog)
    listed = with_lists(text, writer.history, backlog=backlog, also=also)
    if writer.calls > 1:
        done.append(f"It was too much for one call, so it was written in {writer.calls} parts.")
    if unseen := writer.portions.unseen():
        done.append(f"Passages for which there was no room: {unseen}.")
    if unsupported:
        done.append(f"Unsupported figures and quotations, marked as assumptions: {unsupported}.")
    if len(listed) > ARTIFACT_CHARS:
        listed = text
        done.append("There is no room for the decisions' reasons.")
    return Writing(content=listed, change_summary=" ".join(done), store_context=writer.stored)
