"""Write with no model. What would take understanding is left to the PM, never imitated.

Instructions, feedback, preferences and memories are private, so none is copied into the text.
"""

from whyledger.agents.children.writers.change_marks import with_marks
from whyledger.agents.children.writers.decision_list import with_lists
from whyledger.agents.children.writers.history import History
from whyledger.agents.children.writers.own_sections import with_own_sections
from whyledger.agents.children.writers.quoted_passages import with_evidence
from whyledger.agents.children.writers.template_backlog import fill_backlog
from whyledger.agents.children.writers.template_draft import fill_document
from whyledger.agents.children.writers.template_refresh import restated, with_newer
from whyledger.delegation.briefs import Revision, Writing, WritingBrief
from whyledger.documents import quotations
from whyledger.documents.criteria_forms import preferred
from whyledger.documents.marks import unfinished


def draft(brief: WritingBrief) -> Writing:
    backlog, history = brief.artifact_type == "user_stories", History(brief)
    if backlog:
        text, summary = fill_backlog(brief)
        # The PRD may be behind the ledger.
        text = with_marks(restated(text, history, brief), history, backlog=True)
    else:
        text = with_evidence(with_own_sections(fill_document(brief), history, brief), brief)
        summary = "Filled the template from the ledger."
        summary += " It quotes your sources." * bool(quotations.find(text))
    summary += " No model is set, so gaps are left for you."
    if in_form := backlog and preferred(brief.preferences) is not None:
        summary += " The criteria are in the form that you prefer."
    if len(brief.preferences) > in_form:
        summary += " Preferences about wording need a model."
    if brief.instructions:
        summary += " Following your instructions needs a model."
    return Writing(content=with_lists(text, history, backlog=backlog), change_summary=summary)


def revise(brief: WritingBrief, revision: Revision) -> Writing:
    backlog, history = brief.artifact_type == "user_stories", History(brief)
    text = with_marks(restated(revision.content, history, brief), history, backlog=backlog)
    text, unplaced = with_newer(text, history, backlog=backlog)
    text = with_lists(with_own_sections(text, history, brief), history, backlog=backlog)

    done = ["The text is unchanged." if text == revision.content else "Refreshed the decisions."]
    if marked := sum(mark.kind == "changed" for mark in unfinished(text)):
        done.append(f"Marked sentences to check: {marked}.")
    if unplaced:
        done.append(f"It does not yet cite {', '.join(each.ref for each in unplaced)}.")
    if revision.feedback or revision.inline_comments:
        done.append("No model is set, so the feedback is left for you to work in.")
    return Writing(content=text, change_summary=" ".join(done))
