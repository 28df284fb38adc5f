"""What a child's model is given: its instructions, its brief as quoted data, and two tools."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby
from typing import Any

from strands import tool

from whyledger.delegation.briefs import DecisionBrief, Passage, ResearchBrief, Source, WritingBrief
from whyledger.documents.private_parts import without_private
from whyledger.models import budget
from whyledger.models.prompt_text import block, quoted

CALL_CHARS = 120_000
"""The most that a writer's model is sent in one call, instructions and tool results included."""
PROMPT_CHARS = 94_000
"""What a first prompt may take of that."""
MESSAGES_CHARS = 106_000
"""And what it may grow to, with a correction or with what `search_memory` finds."""
_ASIDE_CHARS = 6_000
_PASSAGE = re.compile(r"\S.{0,1500}(?:\n\n|\Z)|\S.{0,1500}", re.DOTALL)
_STORED_NOTES, _KEY_CHARS, _NOTE_CHARS = 20, 100, 2_000


def instructions(*names: str) -> str:
    folder = files(__package__) / "prompts"
    return "\n".join((folder / f"{name}.md").read_text(encoding="utf-8") for name in names)


class Payload:
    """`brief` is what is shown. `search_memory` reaches all of `sources` and `passages`."""

    def __init__(
        self,
        brief: WritingBrief | ResearchBrief,
        sources: Sequence[Source],
        passages: Sequence[Passage] = (),
    ) -> None:
        self._brief, self._passages = brief, passages
        self.sources = list(sources)
        self.stored: dict[str, str] = {}
        self.search_room = MESSAGES_CHARS - PROMPT_CHARS

    def blocks(self, room: int = PROMPT_CHARS, about: Sequence[str] = ()) -> str:
        """Sources share what is left of `room`. A cut one keeps the part with the words `about`."""
        brief = self._brief
        rest = [
            brief.project_brief and quoted("project_brief", without_private(brief.project_brief)),
            _passages(brief.passages) if isinstance(brief, WritingBrief) else None,
            block("decisions", *map(decision_element, brief.decisions)),
            _aside("preferences", "preference", [(None, each) for each in brief.preferences]),
            _aside("shared_context", "note", list(brief.shared_context.items())),
        ]
        room -= sum(len(each) + 1 for each in rest if each) + len('<sources not_shown="">') * 2
        shown, cap = budget.fit(enumerate(self.sources, 1), _source, room)
        left_out = len(self.sources) - len(shown) or None
        sources = block("sources", *(_source(x, cap, about) for x in shown), not_shown=left_out)
        return "\n".join(filter(None, [sources, *rest]))

    def add_source(self, source: Source) -> str:
        """Number a source that was found on the way, and quote it."""
        self.sources.append(source)
        return _source((len(self.sources), source), CALL_CHARS // 6)

    def tools(self) -> list[Any]:
        @tool
        def search_memory(query: str) -> str:
            """Search the whole text of the sources, passages and notes, also what is not shown.

            Args:
                query: The words to look for.
            """
            found = self._search(query)
            if len(found) > self.search_room:
                return "There is no room for more. Answer with what you have."
            self.search_room -= len(found)
            return found or "Nothing matches."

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
        passages: list[tuple[str, object]] = [(f"{key}: {x}", None) for key, x in notes.items()]
        passages += [(each.text, each.ref) for each in self._passages]
        passages += [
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


def _aside(name: str, tag: str, texts: list[tuple[str | None, str]]) -> str:
    def element(keyed: tuple[str | None, str], cap: int) -> str:
        return quoted(tag, budget.excerpt(keyed[1], cap), key=keyed[0])

    shown, cap = budget.fit(texts, element, _ASIDE_CHARS)
    left_out = len(texts) - len(shown) or None
    return block(name, *(element(each, cap) for each in shown), not_shown=left_out)


def _passages(passages: Sequence[Passage]) -> str:
    by_source = groupby(passages, lambda each: (each.ref, each.title, each.kind, each.held_on))
    return block(
        "passages",
        *(
            block("from", *map(passage_element, said), ref=ref, title=title, kind=kind, day=day)
            for (ref, title, kind, day), said in by_source
        ),
    )


def passage_element(passage: Passage) -> str:
    under = None if passage.speaker else passage.heading
    return quoted("p", passage.text, by=passage.speaker, under=under)


def _source(numbered: tuple[int, Source], cap: int, about: Sequence[str] = ()) -> str:
    number, source = numbered
    hidden = len(source.text) - cap
    more = f"{hidden} more characters; use search_memory" if hidden > 0 else None
    shown = budget.excerpt(source.text, cap, about)
    return quoted("source", shown, id=number, title=source.title, kind=source.kind, not_shown=more)


def decision_element(decision: DecisionBrief) -> str:
    return block(
        decision.kind,
        quoted("summary", decision.summary),
        decision.reasoning and quoted("reason", decision.reasoning),
        *(quoted("rejected_option", option) for option in decision.rejected_options),
        *(quoted("replaces", old.summary, ref=old.ref) for old in decision.replaces),
        ref=decision.ref,
        scope=decision.scope,
        day=decision.decided_on,
        source=decision.source.ref if decision.source else None,
        covered=None if decision.covered else "no",
    )
