"""Write with a model. Code checks its work, asks once more if need be, and applies its edits."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel, Field

from whyledger.agents.children.payload import Payload, instructions
from whyledger.agents.children.writers.change_marks import with_marks
from whyledger.agents.children.writers.decision_list import with_lists
from whyledger.agents.children.writers.history import History
from whyledger.agents.children.writers.stand_ins import StandIns
from whyledger.agents.children.writers.task_prompt import revision_blocks, task_blocks
from whyledger.delegation.briefs import Revision, Writing, WritingBrief
from whyledger.documents.outline import outline
from whyledger.documents.private_parts import without_private
from whyledger.documents.prose import cited, lines_of, mentioned, plain
from whyledger.documents.sections import Document, Section, split
from whyledger.errors import Invalid, ModelFailed
from whyledger.models.prompt_text import block, quoted, unquoted
from whyledger.models.runner import ask, ask_for
from whyledger.references import number_in
from whyledger.settings import Settings

_FENCED = re.compile(r"(`{3,})(?:markdown|md)?\n(.*)\n\1", re.DOTALL)
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)\s*")


class Edit(BaseModel):
    action: Literal["replace", "insert_after", "delete"]
    section: int = Field(description="The id of a section of the current document.")
    markdown: str = Field(default="", description="The whole new text, from its first line on.")


class Edits(BaseModel):
    edits: list[Edit]
    change_summary: str = Field(description="What changed and why, in a sentence or two.")


@dataclass
class _Attempt:
    answer: str
    document: Document
    summary: str
    faults: list[str] = field(default_factory=list)
    """These make the text unusable."""
    doubts: list[str] = field(default_factory=list)
    """These are worth asking again, but code can make them visible to the PM."""
    lost: list[str] = field(default_factory=list)


def draft(settings: Settings, brief: WritingBrief) -> Writing:
    backlog = brief.artifact_type == "user_stories"
    payload, history = _payload(brief), History(brief)
    system = instructions("writer", "stories" if backlog else "document", "draft")
    prompt = f"{payload.blocks()}\n{task_blocks(brief)}"

    def attempt(correction: str) -> _Attempt:
        answer = unquoted(ask(settings, system, prompt + correction, tools=payload.tools()))
        text = fenced[2] if (fenced := _FENCED.fullmatch(answer)) else answer
        document = Document(backlog, _without_lists(text + "\n", backlog))
        tried = _Attempt(answer, document, "Drafted from the ledger.")
        if not document.sections:
            tried.faults.append("It holds nothing but a list of decisions.")
        elif not any(section.level == 1 for section in document.sections):
            document.insert(0, f"# {plain(brief.title)}")
        if history.in_force and not cited(document.text) & history.in_force.keys():
            tried.doubts.append("It cites no decision. Cite each where it is carried out.")
        return _checked(tried, brief, history, prompt)

    best = _at_most_twice(attempt)
    text = with_marks(best.document.text, history, backlog=backlog)
    # With no citation to go by, the reader is shown all that the writer was given.
    uncited = not backlog and not cited(text) & history.in_force.keys()
    text = with_lists(text, history, backlog=backlog, also=history.in_force if uncited else ())
    return Writing(content=text, change_summary=best.summary, store_context=payload.stored)


def revise(settings: Settings, brief: WritingBrief, revision: Revision) -> Writing:
    backlog = brief.artifact_type == "user_stories"
    payload, history = _payload(brief), History(brief)
    system = instructions("writer", "stories" if backlog else "document", "revise")
    current = Document.read(revision.content, backlog=backlog)
    private = StandIns(current)
    shown = revision_blocks(private.document, revision)
    prompt = f"{payload.blocks()}\n{shown}\n{task_blocks(brief)}"

    def attempt(correction: str) -> _Attempt:
        answer = ask_for(settings, system, prompt + correction, Edits, tools=payload.tools())
        document = Document.read(revision.content, backlog=backlog)
        tried = _Attempt(answer.model_dump_json(), document, unquoted(answer.change_summary))
        tried.faults += _apply(answer.edits, document, private)
        if not private.are_private_in(document.text):
            tried.faults.append("Leave each <!-- private --> note where it is, outside code.")
        tried.lost = _lost(current, document, revision, history)
        tried.doubts += [
            f"Keep the PM's own line as it is: {private.hidden(x)}" for x in tried.lost
        ]
        return _checked(tried, brief, history, prompt)

    best = _at_most_twice(attempt)
    text = with_marks(best.document.text, history, backlog=backlog)
    lost = [f"The refresh reworded or removed your line: “{line}”" for line in best.lost]
    return Writing(
        content=with_lists(text, history, backlog=backlog),
        change_summary=" ".join([best.summary, *lost]),
        store_context=payload.stored,
    )


def _payload(brief: WritingBrief) -> Payload:
    sources = (x.model_copy(update={"text": without_private(x.text)}) for x in brief.sources)
    return Payload(brief, list(sources))


def _at_most_twice(attempt: Callable[[str], _Attempt]) -> _Attempt:
    first = attempt("")
    if not (first.faults or first.doubts):
        return first
    problems = (quoted("problem", problem) for problem in first.faults + first.doubts)
    second = attempt("\n" + block("rejected_answer", quoted("answer", first.answer), *problems))
    if second.faults and first.faults:
        raise ModelFailed(f"The model's text could not be used, twice. {second.faults[0]}")
    return first if second.faults else second


def _checked(tried: _Attempt, brief: WritingBrief, history: History, prompt: str) -> _Attempt:
    if invented := sorted(cited(tried.document.text) - mentioned(prompt), key=number_in):
        tried.faults.append(f"It cites {', '.join(invented)}, which the ledger does not hold.")
    for section in tried.document.sections:
        tried.doubts += [
            f"“{section.title}” still rests on {ref}, which is no longer in force."
            for ref in history.outdated(section.body)
        ]
    if problem := _problem(brief, tried.document.text):
        inherited = brief.revision and _problem(brief, brief.revision.content)
        (tried.doubts if inherited else tried.faults).append(problem)
    return tried


def _problem(brief: WritingBrief, text: str) -> str | None:
    target = "jira" if brief.artifact_type in ("user_stories", "epic") else "confluence"
    try:
        return outline(brief.artifact_type, target, brief.title, text, None).problem
    except Invalid as error:
        return error.detail


def _without_lists(markdown: str, backlog: bool) -> list[Section]:
    """Reasons and dates come from the ledger, so a list of decisions that a model wrote goes."""
    sections = split(markdown, backlog=backlog)
    return [replace(each, closing="") for each in sections if each.body]


def _apply(edits: list[Edit], document: Document, private: StandIns) -> list[str]:
    """Change the named sections and no other byte. Returns what was wrong with the edits."""
    editable = {at: section for at, section in enumerate(document.sections, 1) if section.body}
    rewritten = [edit.section for edit in edits if edit.action != "insert_after"]
    for edit in edits:
        if edit.section not in editable:
            return [f"There is no section {edit.section} to edit."]
        if rewritten.count(edit.section) > 1:
            return [f"Section {edit.section} is edited twice."]
    # From the end, so that the ids of the edits still to come stay true.
    for edit in sorted(edits, key=lambda e: (e.section, e.action == "insert_after"))[::-1]:
        section, at = editable[edit.section], edit.section
        if edit.action == "delete":
            if notes := private.restored("", at - 1):
                section.body, section.closing = document.in_place_of(section.body, notes), ""
            else:
                document.remove(at - 1)
            continue
        text = unquoted(edit.markdown)
        if edit.action == "replace" and text and not text.startswith("#") and section.level:
            text = f"{_heading(private.document.sections[at - 1])}\n\n{text}"
        text = text and private.restored(text, at - 1 if edit.action == "replace" else None)
        new = _without_lists(text, document.backlog)
        for each in new if section.shape == "item" and not text.startswith("#") else []:
            each.body = textwrap.indent(each.body, re.split(r"\S", section.bullet)[0])
        if not new:
            return [f"The edit of section {edit.section} has no text."]
        if edit.action == "replace":
            first = new.pop(0)
            section.title = first.title or section.title
            section.body = document.in_place_of(section.body, first.body)
        following = [each.title for each in document.sections[at : at + 1]]
        if new and new[0].title and following == [new[0].title]:
            return [f"The edit of section {edit.section} repeats the section after it."]
        if new:
            document.insert(at, "".join(each.body for each in new))
    return [] if any(each.body for each in document.sections) else ["Nothing would be left."]


def _heading(section: Section) -> str:
    """As it is written, with any id and tags that its title lacks."""
    lines = lines_of(section.body)
    underlines = (at for at, line in enumerate(lines) if _UNDERLINE.fullmatch(line))
    last = 0 if lines[0].lstrip().startswith("#") else next(underlines, 0)
    return "".join(lines[: last + 1]).rstrip()


def _lost(before: Document, after: Document, revision: Revision, history: History) -> list[str]:
    """The PM's lines that a refresh dropped. Feedback may ask for any line to change."""
    if revision.feedback or revision.inline_comments:
        return []
    had, has = ({line.strip() for line in lines_of(each.text)} for each in (before, after))
    typed = (line for line in revision.typed_lines or [] if line in had and line not in has)
    cites = bool(cited(revision.content))
    return [line for line in typed if cites and not cited(line) & history.changed.keys()]
