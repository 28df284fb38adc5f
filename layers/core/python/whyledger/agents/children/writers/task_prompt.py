"""The writing task and the text under revision, as blocks of a prompt."""

import re
import textwrap
from bisect import bisect_right
from collections.abc import Container
from itertools import accumulate

from whyledger import moments
from whyledger.delegation.briefs import AnsweredQuestion, Change, Dropped, Revision, WritingBrief
from whyledger.delegation.templates import builtin_template
from whyledger.documents.prose import lines_of
from whyledger.documents.sections import Document
from whyledger.models.prompt_text import block, quoted


def task_blocks(brief: WritingBrief, part: str | None = None) -> str:
    """`part` says which part of the work this call does, if it does not do it all."""
    template = None if brief.revision else brief.template or builtin_template(brief.artifact_type)
    return block(
        "task",
        quoted("title", brief.title, type=brief.artifact_type, project=brief.project),
        quoted("today", moments.current_day().isoformat()),
        brief.intent and quoted("intent", brief.intent),
        block("open_questions", *map(question_element, brief.open_questions)),
        block("answered_questions", *map(answer_element, brief.answered_questions)),
        block("dropped", *map(dropped_element, brief.dropped)),
        template and quoted("template", template),
        brief.instructions and quoted("instructions", brief.instructions),
        part,
    )


def question_element(question: str) -> str:
    return quoted("question", question)


def answer_element(answered: AnsweredQuestion) -> str:
    return quoted("answer", answered.answer or "See the decisions.", to=answered.question)


def dropped_element(dropped: Dropped) -> str:
    return quoted("was", dropped.summary, because=dropped.reasoning, until=dropped.revisit_on)


def revision_blocks(
    document: Document, revision: Revision, only: Container[int] | None = None
) -> str:
    """The sections are numbered from 1. With `only`, it shows those and what is said of them."""
    typed = set(revision.typed_lines or [])
    sections = []
    for at, section in enumerate(document.sections, 1):
        if only is not None and at not in only:
            continue
        own = [line.strip() for line in lines_of(section.body) if line.strip()]
        by_pm = [line for line in own if line in typed]
        if section.body:
            whole = "pm" if by_pm == own else None
            text = textwrap.dedent(section.body).strip()
            kind = section.issue.kind if section.issue else None
            sections.append(quoted("section", text, id=at, part_of=kind, written_by=whole))
            sections += [] if whole else [quoted("pm_line", x, section=at) for x in by_pm]
        if section.closing and only is None:
            sections.append(quoted("kept_by_code", section.closing.strip()))

    lines = dict(enumerate(lines_of(document.text), 1))
    starts = [1, *(1 + n for n in accumulate(len(lines_of(s.text)) for s in document.sections))]
    comments = [
        quoted(
            "comment",
            each.comment,
            section=bisect_right(starts, each.line) if each.line in lines else None,
            on=lines.get(each.line, "").strip() or None,
        )
        for each in revision.inline_comments
        if only is None or bisect_right(starts, each.line) in only
    ]
    changes = [
        quoted(
            "change",
            change.summary,
            ref=change.ref,
            now=_fate(change),
            cited_in="; ".join(change.sections) or None,
        )
        for change in revision.changes
    ]
    others = revision.model_dump(include={"newer", "rescoped", "uncovered"})
    changes += [quoted(name, ", ".join(refs)) for name, refs in others.items() if refs]
    feedback = revision.feedback and quoted("feedback", revision.feedback)
    return "\n".join(
        [
            block("document", *sections, next_story_id=_next_story_id(document)),
            block("revision", feedback, *comments, *changes),
        ]
    )


def _fate(change: Change) -> str:
    if change.replaced_by == change.ref:
        return "amended"
    return f"replaced by {change.replaced_by}" if change.replaced_by else "retracted"


def _next_story_id(document: Document) -> str | None:
    """In the form of the last story's id, past any that the text names, even a struck one."""
    ids = [each.issue.written_id for each in document.sections if each.issue and each.is_story]
    prefix = next((each.rstrip("0123456789") for each in reversed(ids) if each[-1:].isdigit()), "")
    if not prefix:
        return None
    used = re.findall(rf"(?<![^\W_]){re.escape(prefix)}(\d{{1,9}})", document.text)
    return f"{prefix}{max(map(int, used), default=0) + 1}"
