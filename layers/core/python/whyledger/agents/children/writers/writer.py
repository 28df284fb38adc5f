"""The `write` skill of both writers."""

from whyledger.agents.children.writers import template_writer
from whyledger.agents.children.writers.decision_list import with_lists
from whyledger.agents.children.writers.history import History
from whyledger.agents.children.writers.own_sections import with_own_sections, without_stray_stories
from whyledger.agents.children.writers.quoted_passages import without_outdated
from whyledger.agents.children.writers.slots import NOT_BUILT
from whyledger.delegation.briefs import Writing, WritingBrief
from whyledger.documents.prose import mentioned
from whyledger.errors import Invalid
from whyledger.limits import ARTIFACT_CHARS, storable
from whyledger.settings import Settings


def write(settings: Settings, brief: WritingBrief) -> Writing:
    revision = brief.revision
    if settings.has_model:
        from whyledger.agents.children.writers import model_writer  # imports Strands

        writing = (
            model_writer.revise(settings, brief, revision)
            if revision
            else model_writer.draft(settings, brief)
        )
        _complete(writing, brief)
    else:
        writing = (
            template_writer.revise(brief, revision) if revision else template_writer.draft(brief)
        )
    if revision:
        kept = without_outdated(writing.content, History(brief), revision.forgotten)
        if kept != writing.content:
            summary = writing.change_summary.replace("The text is unchanged.", "")
            writing.change_summary = f"{summary} Removed outdated quotations.".strip()
        writing.content = kept
    writing.left_out = _left_out(writing.content, brief)
    if len(writing.content) > ARTIFACT_CHARS:
        raise Invalid(
            f"The text would have {len(writing.content):,} characters, and a document holds at "
            f"most {ARTIFACT_CHARS:,}. Split it into smaller ones."
        )
    try:
        storable(writing.content + writing.change_summary)
    except ValueError as error:
        raise Invalid(f"What was written cannot be stored: {error}.") from None
    return writing


def _left_out(text: str, brief: WritingBrief) -> list[str]:
    named, backlog = mentioned(text), brief.artifact_type == "user_stories"
    wanted = (x for x in brief.decisions if x.covered and not (backlog and x.scope in NOT_BUILT))
    return [each.ref for each in wanted if each.ref not in named]


def _complete(writing: Writing, brief: WritingBrief) -> None:
    """What goes in which section, why a decision was dropped, and answers come from the ledger."""
    history, backlog = History(brief), brief.artifact_type == "user_stories"
    text, stray = (
        without_stray_stories(writing.content, history) if backlog else (writing.content, [])
    )
    if stray:
        writing.change_summary += f" By its scope, no story is made of {', '.join(stray)}."
    text = with_own_sections(text, history, brief)
    if text != writing.content:
        writing.content = with_lists(text, history, backlog=backlog)
