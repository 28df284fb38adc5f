"""A model's edits of a document's sections, and how code applies them."""

import re
import textwrap
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from whyledger.agents.children.writers.stand_ins import StandIns
from whyledger.documents.prose import lines_of
from whyledger.documents.sections import Document, Section, split
from whyledger.models.prompt_text import unquoted

_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)\s*")


class Edit(BaseModel):
    action: Literal["replace", "insert_after", "delete"]
    section: int = Field(description="The id of a section of the current document.")
    markdown: str = Field(default="", description="The whole new text, from its first line on.")


class Edits(BaseModel):
    edits: list[Edit]
    change_summary: str = Field(description="What changed and why, in a sentence or two.")


def without_lists(markdown: str, backlog: bool) -> list[Section]:
    """Reasons and dates come from the ledger, so a list of decisions that a model wrote goes."""
    sections = split(markdown, backlog=backlog)
    return [replace(each, closing="") for each in sections if each.body]


def apply(edits: list[Edit], document: Document, private: StandIns) -> list[str]:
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
        new = without_lists(text, document.backlog)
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
