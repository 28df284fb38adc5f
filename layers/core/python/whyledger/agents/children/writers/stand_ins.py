"""A model revises a text with a numbered stand-in for each comment and for the front matter."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from itertools import accumulate

from whyledger.documents.private_parts import private_places
from whyledger.documents.sections import Document

_STAND_IN = re.compile(r"<!--\s*private (\d{1,9})\s*-->")


class StandIns:
    def __init__(self, document: Document) -> None:
        text = document.text.removeprefix(document.bom)
        self._parts: list[str] = []
        self._in_body: defaultdict[int, list[int]] = defaultdict(list)
        pieces = [piece for each in document.sections for piece in (each.body, each.closing)]
        starts = [0, *accumulate(map(len, pieces))]
        for start, end in reversed(private_places(text)):
            for at in reversed(
                range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
            ):
                first, last = max(start - starts[at], 0), end - starts[at]
                part = text[starts[at] + first : min(end, starts[at + 1])]
                if not part:
                    continue
                # Its line endings stay, since the PM's comments name lines.
                endings = re.sub(r"[^\r\n]", "", part)
                stand_in = f"<!-- private {len(self._parts)}{endings} -->"
                pieces[at] = pieces[at][:first] + stand_in + pieces[at][last:]
                if at % 2 == 0:
                    self._in_body[at // 2].insert(0, len(self._parts))
                self._parts.append(part)
        sections = [
            replace(each, body=body, closing=closing)
            for each, body, closing in zip(
                document.sections, pieces[::2], pieces[1::2], strict=True
            )
        ]
        self.document = replace(document, sections=sections)
        """What the model is shown."""

    def restored(self, markdown: str, section: int | None) -> str:
        """New text for a section, with all its private parts. A new section has none."""
        left = {n: self._parts[n] for n in ([] if section is None else self._in_body[section])}
        text = _STAND_IN.sub(lambda found: left.pop(int(found[1]), ""), markdown)
        matter = [part for part in left.values() if part.startswith(("---", "+++"))]
        comments = [part for part in left.values() if part not in matter]
        return "\n\n".join(filter(None, [*matter, text, *comments]))

    def hidden(self, line: str) -> str:
        """A line of the document, less what is private in it."""
        for words in "\n".join(self._parts).splitlines():
            line = line.replace(words.strip(), "")
        return line

    def are_private_in(self, text: str) -> bool:
        """False if an edit lost one, or moved it into code, where it would be published."""
        kept = {each for start, end in private_places(text) for each in text[start:end].split()}
        return all(word in kept for part in self._parts for word in part.split())
