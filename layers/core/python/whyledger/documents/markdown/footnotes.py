"""A document's footnotes. One that nothing refers to is never read, so it stays private."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from markdown_it.token import Token

from whyledger.documents.markdown.tree import Block, Footnote, lines_in
from whyledger.errors import Invalid

# Each story takes its footnotes along, so a small text can ask for gigabytes of them.
_MOST_CHARS = 5_000_000


class Footnotes:
    """Takes the definitions out of a document's tokens, and leaves the others in `text`."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.text: list[Token] = []
        self.definitions: dict[str, list[Token]] = {}
        self._openings: list[Token] = []
        self._referred: dict[str, Footnote] = {}
        self._unread: list[str] = []
        self._uses: Counter[str] = Counter()
        filling = [self.text]
        for token in tokens:
            if token.type == "footnote_reference_open":
                filling.append([])
                first = self.definitions.setdefault(token.meta["label"].casefold(), filling[-1])
                token.meta["repeated"] = first is not filling[-1]
                self._openings.append(token)
            elif token.type == "footnote_reference_close":
                filling.pop()
            else:
                filling[-1].append(token)

    def refer(self, label: str) -> Footnote:
        if label not in self._referred:
            self._referred[label] = Footnote(f"footnote-{len(self._referred) + 1}")
            self._unread.append(label)
        self._uses[label] += 1
        return self._referred[label]

    def fill(self, read: Callable[[list[Token]], tuple[Block, ...]]) -> None:
        """Read those that the text refers to, and those that they refer to."""
        uses, sizes = self._uses.copy(), {}
        while self._unread:
            label = self._unread.pop()
            sizes[label] = sum(len(token.content) + 1 for token in self.definitions[label])
            self._referred[label].blocks = read(self.definitions[label])
        everything = sum(sizes.values())
        sent = sum(
            count * (everything if _refers_on(self._referred[label]) else sizes[label])
            for label, count in uses.items()
        )
        if sent > _MOST_CHARS:
            raise Invalid(
                f"The footnotes come to more than {_MOST_CHARS:,} characters, counted at each "
                "place that refers to them. Use fewer or shorter ones."
            )

    def unused(self) -> Iterator[Token]:
        for opening in self._openings:
            if opening.meta["repeated"] or opening.meta["label"].casefold() not in self._referred:
                yield opening


def _refers_on(footnote: Footnote) -> bool:
    return any(span.footnote for line in lines_in(footnote.blocks) for span in line.spans)
