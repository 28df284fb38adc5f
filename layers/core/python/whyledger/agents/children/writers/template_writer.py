"""Write with no model. What would take understanding is listed for the PM, never imitated."""

from whyledger.agents.children.writers.change_marks import flag, flag_echoes
from whyledger.agents.children.writers.decision_list import Ledger, close
from whyledger.agents.children.writers.template_draft import fill_backlog, fill_document
from whyledger.agents.children.writers.template_refresh import add_newer, restate
from whyledger.delegation.briefs import Revision, Writing, WritingBrief
from whyledger.documents.criteria_forms import preferred
from whyledger.documents.prose import plain
from whyledger.documents.sections import Document, lines_of, split


def draft(brief: WritingBrief) -> Writing:
    backlog = brief.artifact_type == "user_stories"
    text = fill_backlog(brief) if backlog else fill_document(brief)
    document, ledger = Document(backlog, split(text, backlog=backlog)), Ledger(brief)
    restate(document, ledger, brief)  # the PRD that stories come from may be behind the ledger
    flag(document, ledger)
    close(document, ledger)
    if brief.instructions:
        document.note([f"Instructions: “{plain(brief.instructions)}”"])
    summary = "Filled the template from the ledger. No model is set, so gaps are left for you."
    if in_form := backlog and preferred(brief.preferences) is not None:
        summary += " The criteria are in the form that you prefer."
    if len(brief.preferences) > in_form:
        summary += " Preferences about wording need a model."
    return Writing(content=document.text, change_summary=summary)


def revise(brief: WritingBrief, revision: Revision) -> Writing:
    document = Document.read(revision.content, backlog=brief.artifact_type == "user_stories")
    ledger = Ledger(brief)
    restate(document, ledger, brief)
    flag(document, ledger)
    flag_echoes(document, ledger)
    unplaced = add_newer(document, ledger)
    close(document, ledger)
    refreshed = document.text != revision.content

    # Notes name decisions by their words, since a reference would count as a citation.
    notes = [f"Feedback: “{plain(revision.feedback)}”"] if revision.feedback else []
    lines = dict(enumerate(lines_of(revision.content), 1))
    for each in revision.inline_comments:
        line = lines.get(each.line, "").strip("\ufeff#>*- \t\r\n")
        where = f"“{plain(line[:80])}{'…' * (len(line) > 80)}”" if line else f"line {each.line}"
        notes.append(f"Comment on {where}: “{plain(each.comment)}”")
    for change in revision.changes:
        successor = ledger.successor(change.ref)
        now = f"is now “{plain(successor.summary)}”" if successor else "was retracted"
        notes.append(f"Changed decision: “{plain(change.summary)}” {now}.")
    notes += [
        f"A later {each.kind} that this text does not cite: “{plain(each.summary)}”"
        for each in unplaced
    ]
    document.note(notes)

    done = ["Refreshed the decisions."] * refreshed
    done += ["No model is set, so the rest is listed for you to work in by hand."] * bool(notes)
    return Writing(content=document.text, change_summary=" ".join(done) or "Nothing had changed.")
