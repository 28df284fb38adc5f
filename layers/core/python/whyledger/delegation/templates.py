"""The templates that drafts follow: Markdown, with `{{slots}}` that the ledger fills."""

import re
from importlib.resources import files

from whyledger.delegation.briefs import ArtifactType
from whyledger.errors import Invalid

TEMPLATE_CHARS = 32_000
SLOT = re.compile(r"\{\{[ \t]*(\w+)[ \t]*\}\}")

_STORY_SLOTS = ("title", "project", "story", "points", "criteria")
_DOCUMENT_SLOTS = (
    "title",
    "project",
    "intent",
    "requirements",
    "constraints",
    "architecture",
    "out_of_scope",
    "success_metrics",
    "timeline",
    "stakeholders",
    "findings",
    "open_questions",
)


def builtin_template(kind: ArtifactType) -> str:
    """For `user_stories`, the text of one story below its heading."""
    return (files(__package__) / "builtin" / f"{kind}.md").read_text(encoding="utf-8")


def builtin_brief() -> str:
    return (files(__package__) / "builtin" / "brief.md").read_text(encoding="utf-8")


def check_template(kind: ArtifactType, text: str) -> None:
    """Raise `Invalid` unless a PM's template can be used."""
    if not text.strip("\ufeff \t\r\n"):
        raise Invalid("The template is blank.")
    if len(text) > TEMPLATE_CHARS:
        raise Invalid(f"A template holds at most {TEMPLATE_CHARS:,} characters.")
    slots = _STORY_SLOTS if kind == "user_stories" else _DOCUMENT_SLOTS
    for found in SLOT.finditer(text):
        if found[1].lower() not in slots:
            line = text.count("\n", 0, found.start()) + 1
            known = ", ".join("{{" + slot + "}}" for slot in slots)
            raise Invalid(f"Line {line} has the unknown slot {found[0]}. Use any of {known}.")
