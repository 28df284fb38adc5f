"""A text's front matter and comments, which are never published or written from."""

from bisect import bisect_right
from itertools import accumulate

from whyledger.documents.markdown.comments import comment_places
from whyledger.documents.markdown.front_matter import split_front_matter
from whyledger.documents.markdown.source import Source, blanked
from whyledger.documents.prose import lines_of


def private_places(content: str) -> list[tuple[int, int]]:
    """Where each begins and ends in the stored text, in reading order."""
    matter = _front_matter(content)
    lines = lines_of(blanked(content, matter).replace("\ufeff", " ", 1))
    bare = [line.rstrip("\r\n") for line in lines]
    stored = [0, *accumulate(map(len, lines))]
    joined = [0, *accumulate(len(line) + 1 for line in bare)]

    def offset(at: int) -> int:
        line = bisect_right(joined, at) - 1
        return stored[line] + at - joined[line]

    comments = [(offset(start), offset(end)) for start, end in comment_places(bare)]
    if comments and not matter:  # It may stand under a comment.
        matter = _front_matter(blanked(content, comments))
    places: list[tuple[int, int]] = []
    for start, end in sorted(matter + comments):
        if places and start < places[-1][1]:
            start, last = places.pop()
            end = max(end, last)
        places.append((start, end))
    return places


def without_private(content: str) -> str:
    edges = [0, *(edge for place in private_places(content) for edge in place), len(content)]
    return "".join(content[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _front_matter(content: str) -> list[tuple[int, int]]:
    lines = lines_of(content.removeprefix("\ufeff"))
    bare = [line.rstrip("\r\n") for line in lines]
    matter, rest = split_front_matter(Source(bare, range(1, len(lines) + 1)))
    if not matter:
        return []
    starts = list(accumulate(map(len, lines), initial=int(content.startswith("\ufeff"))))
    last = len(lines) - len(rest.lines) - 1
    return [(starts[matter.line - 1], starts[last] + len(bare[last]))]
