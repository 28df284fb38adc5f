"""What a child's model is given: its instructions, its brief as quoted data, and two tools."""

import re
from collections import Counter
from importlib.resources import files
from typing import Any

from strands import tool

from whyledger.delegation.briefs import DecisionBrief, ResearchBrief, Source, WritingBrief
from whyledger.models import budget
from whyledger.models.prompt_text import block, quoted

SOURCES_CHARS = 120_000
"""Shared by the sources in a prompt. What does not fit is reached with `search_memory`."""
_PASSAGE = re.compile(r"\S.{0,1500}(?:\n\n|\Z)|\S.{0,1500}", re.DOTALL)
_STORED_NOTES, _KEY_CHARS, _NOTE_CHARS = 20, 100, 2_000


def instructions(*names: str) -> str:
    folder = files(__package__) / "prompts"
    return "\n".join((folder / f"{name}.md").read_text(encoding="utf-8") for name in names)


class Payload:
    def __init__(self, brief: WritingBrief | ResearchBrief, sources: list[Source]) -> None:
        self._brief = brief
        self.sources = list(sources)
        self.stored: dict[str, str] = {}

    def blocks(self) -> str:
        brief = self._brief
        notes = (quoted("note", text, key=key) for key, text in brief.shared_context.items())
        shown, cap = budget.fit(enumerate(self.sources, 1), _source, SOURCES_CHARS)
        left_out = len(self.sources) - len(shown) or None
        parts = [
            block("sources", *(_source(each, cap) for each in shown), not_shown=left_out),
            block("decisions", *map(_decision, brief.decisions)),
            block("preferences", *(quoted("preference", each) for each in brief.preferences)),
            block("shared_context", *notes),
        ]
        return "\n".join(filter(None, parts))

    def add_source(self, source: Source) -> str:
        """Number a source that was found on the way, and quote it."""
        self.sources.append(source)
        return _source((len(self.sources), source), SOURCES_CHARS // 6)

    def tools(self) -> list[Any]:
        @tool
        def search_memory(query: str) -> str:
            """Search the whole text of the sources and shared notes, also the parts not shown.

            Args:
                query: The words to look for.
            """
            return self._search(query) or "Nothing matches."

        @tool
        def store_context(key: str, value: str) -> str:
            """Leave a short note for the other agents in this session, such as an agreed term.

            Args:
                key: A short name for the note. Using it again replaces the note.
                value: The note.
            """
            if len(key) > _KEY_CHARS or len(value) > _NOTE_CHARS or not key.strip():
                return f"Not stored: a key has 1 to {_KEY_CHARS} characters, a note {_NOTE_CHARS}."
            if len(self.stored.keys() | {key}) > _STORED_NOTES:
                return f"Not stored: at most {_STORED_NOTES} notes."
            self.stored[key] = value
            return "Stored."

        return [search_memory, store_context]

    def _search(self, query: str) -> str:
        notes = self._brief.shared_context | self.stored
        passages = [(f"{key}: {text}", None) for key, text in notes.items()] + [
            (passage, at)
            for at, source in enumerate(self.sources, 1)
            for passage in _PASSAGE.findall(source.text)
        ]
        words = set(re.findall(r"\w+", query.casefold()))
        hits = [{word for word in words if word in text.casefold()} for text, _ in passages]
        spread = Counter(word for found in hits for word in found)
        scores = [sum(1 / spread[word] for word in found) for found in hits]
        best = sorted(range(len(passages)), key=lambda at: -scores[at])[:5]
        found = (passages[at] for at in best if scores[at])
        return "\n".join(quoted("passage", text.strip(), source=at) for text, at in found)


def _source(numbered: tuple[int, Source], cap: int) -> str:
    number, source = numbered
    hidden = len(source.text) - cap
    more = f"{hidden} more characters; use search_memory" if hidden > 0 else None
    shown = budget.excerpt(source.text, cap)
    return quoted("source", shown, id=number, title=source.title, kind=source.kind, not_shown=more)


def _decision(decision: DecisionBrief) -> str:
    return block(
        decision.kind,
        quoted("summary", decision.summary),
        decision.reasoning and quoted("reason", decision.reasoning),
        *(quoted("rejected_option", option) for option in decision.rejected_options),
        *(quoted("replaces", old.summary, ref=old.ref) for old in decision.replaces),
        ref=decision.ref,
        scope=decision.scope,
    )
