"""The writing task and the text under revision, as blocks of a prompt."""

import re
from bisect import bisect_right
from itertools import accumulate

from whyledger.delegation.briefs import Revision, WritingBrief
from whyledger.delegation.templates import builtin_template
from whyledger.documents.sections import Document, lines_of
from whyledger.models.prompt_text import block, quoted


def task_blocks(brief: WritingBrief) -> str:
    template = brief.template or builtin_template(brief.artifact_type)
    return block(
        "task",
        quoted("title", brief.title, type=brief.artifact_type, project=brief.project),
        brief.intent and quoted("intent", brief.intent),
        block("open_questions", *(quoted("question", each) for each in brief.open_questions)),
        None if brief.revision else quoted("template", template),
        brief.instructions and quoted("instructions", brief.instructions),
    )


def revision_blocks(document: Document, revision: Revision) -> str:
    typed = set(revision.typed_lines or [])
    sections = []
    for at, section in enumerate(document.sections, 1):
        own = [line.strip() for line in lines_of(section.body) if line.strip()]
        by_pm = [line for line in own if line in typed]
        if section.body:
            whole = "pm" if by_pm == own else None
            sections.append(quoted("section", section.body.strip(), id=at, written_by=whole))
            sections += [] if whole else [quoted("pm_line", x, section=at) for x in by_pm]
        if section.closing:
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
    ]
    changes = [
        quoted(
            "change",
            change.summary,
            ref=change.ref,
            now=f"replaced by {change.replaced_by}" if change.replaced_by else "retracted",
            cited_in="; ".join(change.sections) or None,
        )
        for change in revision.changes
    ]
    last_story = max(map(int, re.findall(r"\bUS-(\d{1,9})", document.text)), default=0)
    next_id = f"US-{last_story + 1}" if document.backlog else None
    feedback = revision.feedback and quoted("feedback", revision.feedback)
    return "\n".join(
        [
            block("document", *sections, next_story_id=next_id),
            block("revision", feedback, *comments, *changes),
        ]
    )
