"""Works an edit that was made on a site into the text that was published there.

The site never had the text's comments, citations, wrapping or choice of markers. So the edit is
found between two readings of the site, and made in only the words that it touches.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, product
from operator import attrgetter

from whyledger.documents.alignment import hunks, likeness, matches, paired
from whyledger.documents.markdown.comments import without_comments
from whyledger.documents.markdown.dialect import Notes, block_tokens
from whyledger.documents.markdown.front_matter import split_front_matter
from whyledger.documents.markdown.source import Source, source_lines
from whyledger.documents.markdown.storage_nodes import Edit, spliced
from whyledger.documents.markdown.storage_update import as_published
from whyledger.documents.private_parts import private_places, without_private
from whyledger.documents.prose import lines_of, newline_of

_LEAVES = ("paragraph_open", "heading_open", "tr_open", "fence", "code_block", "hr", "contents")
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|\s+|\\?.", re.DOTALL)
_MARKERS = re.compile(r"(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]|$))*")
_NOT_WORDS = re.compile(r"\]\([^()\s]*\)|\]\[[^\[\]]*\]|\[\^[^\[\]]*\]|<br>|&#?\w+;")
_BY_WORD, _BY_LEAF, _BY_BLOCK = range(3)


@dataclass(frozen=True)
class _Leaf:
    """A paragraph, heading, row, rule or code block, with the markers on its lines."""

    start: int
    end: int
    text: str
    lead: str
    """What stands between the leaf before it and its first line."""
    block: int
    words: str
    in_footnote: bool

    @property
    def markers(self) -> str:
        return found[0] if (found := _MARKERS.match(self.text)) else ""

    @property
    def key(self) -> str:
        """An item is not edited by being renumbered, nor a rule by being spelt otherwise."""
        markers = self.markers
        if self.words == "hr":
            return f"{markers}---"
        return re.sub(r"\d+", "1", markers) + self.text[len(markers) :]


def applied(source: str, before: str, after: str) -> str:
    """`source` with the change from `before`, which is how the site gave it back, to `after`."""
    if before == after:
        return source
    if not before and not source.endswith(("\n", "\r")):
        source += newline_of(source)
    edit = _Edit(source, before, after)
    # The two never agree in everything: the site names a source where the text cites it.
    usual = sum(_differences(source, before).values(), Counter[str]())
    care = dict.fromkeys((leaf.block for leaf in edit.after), _BY_WORD)
    for way in (_BY_LEAF, _BY_BLOCK):
        differences = _differences(text := edit.made(care), after)
        if not (unusual := sum(differences.values(), Counter[str]()) - usual):
            return text
        care |= {block: way for block, tokens in differences.items() if tokens & unusual}
    return edit.made(care)


class _Edit:
    def __init__(self, source: str, before: str, after: str) -> None:
        self.source, self.newline = source, newline_of(source)
        self.own, self.before, self.after = map(_leaves, (source, before, after))
        self.private = private_places(source)
        places = _paired(self.own, self.before, attrgetter("words"))
        self.place = {i: self.own[at] for i, at in places.items()}
        """For each leaf that the site gave back, the one of ours that it came from."""
        # Below the front matter and the title.
        self.top = min((own.start for own in self.place.values()), default=len(source))
        self.was = _paired(self.before, self.after, attrgetter("key"))
        # What was moved is taken from its old place, with the citations and comments in it.
        same = {i for j, i in self.was.items() if self.before[i].key == self.after[j].key}
        self.moved = {x.key: i for i, x in enumerate(self.before) if i not in same}
        self.markers = {
            re.sub(r"\d+", "1", self.before[i].markers): own.markers
            for i, own in self.place.items()
        }

    def made(self, care: dict[int, int]) -> str:
        edits: list[Edit] = []
        kept: set[int] = set()
        at: int | None = None
        markers = dict(self.markers)
        for j, leaf in enumerate(self.after):
            i, way = self.was.get(j), care.get(leaf.block, _BY_WORD)
            own = None if i is None else self.place.get(i)
            if i is not None and own:
                old = self.before[i]
                markers[re.sub(r"\d+", "1", old.markers)] = own.markers
                kept.add(i)
                if way == _BY_BLOCK or old.key != leaf.key:
                    edits.append((own.start, own.end, self._changed(own, old, leaf, way)))
                if at is not None and (way == _BY_BLOCK or old.lead != leaf.lead):
                    edits += self._spaced(own, leaf.lead)
                at = own.end
            elif i is None or self.before[i].key != leaf.key or way == _BY_BLOCK:
                text = self._added(leaf, markers if way == _BY_WORD else {})
                if at is None:
                    below = self.after[j + 1].lead if j + 1 < len(self.after) else "\n"
                    edits.append((self.top, self.top, self._typed(text + below)))
                else:
                    edits.append((at, at, self._typed(leaf.lead + text)))
        gone = [own for i, own in self.place.items() if i not in kept]
        added = "".join(new for _, _, new in edits)
        return spliced(self.source, [*edits, *(self._removed(own, added) for own in gone)])

    def _spaced(self, own: _Leaf, lead: str) -> list[Edit]:
        if own.lead.strip("> \t\r\n"):
            return []
        return [(own.start - len(own.lead), own.start, self._typed(lead))]

    def _changed(self, own: _Leaf, old: _Leaf, new: _Leaf, way: int) -> str:
        notes = [
            (a - own.start, b - own.start) for a, b in self.private if own.start <= a < own.end
        ]
        if way == _BY_WORD:
            return _by_word(own.text, notes, old.text, self._typed(new.text))
        text = self._typed(new.text)
        if way == _BY_LEAF and old.key.startswith(re.sub(r"\d+", "1", new.markers)):
            text = own.markers + text[len(new.markers) :] if "\n" not in new.text else text
        bar = " |" if text.endswith(" |") else ""
        return " ".join([text.removesuffix(bar), *(own.text[a:b] for a, b in notes)]) + bar

    def _added(self, leaf: _Leaf, markers: dict[str, str]) -> str:
        """It takes the bullet and the indentation of its neighbours."""
        if markers and (own := self.place.get(self.moved.get(leaf.key, -1))):
            return own.text
        usual = markers.get(re.sub(r"\d+", "1", leaf.markers))
        if usual is None or "\n" in leaf.text or not leaf.markers:
            return leaf.text
        numbers = iter(re.findall(r"\d+", leaf.markers))
        return re.sub(r"\d+", lambda x: next(numbers, x[0]), usual) + leaf.text[len(leaf.markers) :]

    def _removed(self, own: _Leaf, added: str) -> Edit:
        """A comment in it stays, unless it went along to another place."""
        inside = (self.source[a:b] for a, b in self.private if own.start <= a < own.end)
        if notes := [note for note in inside if note not in added]:
            return own.start, own.end, " ".join(notes)
        if own.start == self.top or own.lead.strip("> \t\r\n"):
            below = re.match(r"(?:[ \t>]*(?:\r\n?|\n))*", self.source[own.end : own.end + 200])
            return own.start, own.end + (below.end() if below else 0), ""
        return own.start - len(own.lead), own.end, ""

    def _typed(self, text: str) -> str:
        return re.sub(r"\r\n?|\n", self.newline, text)


def _by_word(own: str, notes: Sequence[tuple[int, int]], old: str, new: str) -> str:
    """Make in `own` the changes from `old` to `new`, around what only `own` has."""
    edges = [0, *(edge for note in notes for edge in note), len(own)]
    ours, is_note = list[str](), set[int]()
    for n, (start, end) in enumerate(pairwise(edges)):
        is_note |= {len(ours)} if n % 2 else set()
        ours += [own[start:end]] if n % 2 else _TOKEN.findall(own[start:end])
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    # Where each of the old tokens begins and ends among ours.
    starts, ends = list(range(len(before) + 1)), list(range(len(before) + 1))
    shift = at = 0
    for hunk in [*hunks(_plain(before), _plain(ours)), None]:
        stop = hunk.old.start if hunk else len(before)
        for n in range(at, stop + 1):
            starts[n] = n + shift
            ends[n] = n + shift if n > at or not n else ends[n]
        if hunk:
            starts[stop] = hunk.new.start if hunk.old else hunk.new.stop
            for n in hunk.old:
                starts[n], ends[n + 1] = hunk.new.start, hunk.new.stop
            shift, at = hunk.new.stop - hunk.old.stop, hunk.old.stop
    out, at = list[str](), 0
    for hunk in hunks(_plain(before, breaks=True), _plain(after, breaks=True)):
        start = max(at, starts[hunk.old.start] if hunk.old else ends[hunk.old.start])
        end = max(start, ends[hunk.old.stop])
        kept = [f" {ours[n]}" for n in range(start, end) if n in is_note]
        out += [*ours[at:start], *after[hunk.new.start : hunk.new.stop], *kept]
        at = end
    return "".join([*out, *ours[at:]])


def _plain(tokens: Sequence[str], *, breaks: bool = False) -> list[str]:
    """Tokens as they compare: white space of any length is one, and an escape is its character."""
    return [
        ("\n" if breaks and "\n" in token else " ")
        if token.isspace()
        else token[-1:]
        if token[0] == "\\"
        else token
        for token in tokens
    ]


def _paired(
    old: Sequence[_Leaf], new: Sequence[_Leaf], key: Callable[[_Leaf], str]
) -> dict[int, int]:
    """Footnotes are defined anywhere and in any order, so they are paired apart from the text."""
    a, b = ([at for at, x in enumerate(each) if not x.in_footnote] for each in (old, new))
    found = paired([key(old[i]) for i in a], [key(new[j]) for j in b])
    pairs = {b[j]: a[i] for j, i in found.items()}
    a, b = ([at for at, x in enumerate(each) if x.in_footnote] for each in (old, new))
    same = matches([old[i].words for i in a], [new[j].words for j in b])
    pairs |= {b[j]: a[i] for i, j in same}
    left = product({*a} - {*pairs.values()}, {*b} - pairs.keys())
    for _, i, j in sorted((-likeness(old[i].words, new[j].words), i, j) for i, j in left):
        if j not in pairs and i not in pairs.values():
            pairs[j] = i
    return pairs


def _leaves(text: str) -> list[_Leaf]:
    lines = source_lines(text, [])
    _, source = split_front_matter(Source(lines, range(1, len(lines) + 1)))
    source = without_comments(source, [])
    typed = [*lines_of(text), ""]
    starts = [0, *accumulate(map(len, typed))]
    private = private_places(text)
    tokens = block_tokens(source.lines, {"notes": Notes(source.numbers)})
    leaves: list[_Leaf] = []
    block, footnotes = -1, 0
    for at, token in enumerate(tokens):
        block += token.level == 0 and token.nesting >= 0
        footnotes += token.nesting * token.type.startswith("footnote_reference")
        is_empty = token.nesting == 1 and tokens[at + 1].nesting == -1
        if not token.map or not (token.type in _LEAVES or is_empty):
            continue
        first, last = token.map[0], token.map[0] if is_empty else token.map[1] - 1
        if tokens[at - 1].type == "thead_open":  # A header's rule goes with it.
            last = next(n for n in range(last + 1, len(source.lines)) if "-" in source.lines[n])
        top, bottom = source.numbers[first] - 1, source.numbers[last] - 1
        start = starts[top] + (not top and text.startswith("\ufeff"))
        end = starts[bottom] + len(typed[bottom].rstrip("\r\n"))
        end = max([end, *(b for a, b in private if a < end < b)])
        above = leaves[-1].end if leaves else 0
        if start >= above:
            shown = without_private(text[start:end]) if private else text[start:end]
            shown = _NOT_WORDS.sub(" ", _MARKERS.sub("", shown, 1))
            words = " ".join(re.findall(r"[^\W_]+", shown)) or token.tag
            words = f"{token.tag} {words}" if token.type == "heading_open" else words
            lead = text[above:start] if leaves else "\n\n"
            leaves.append(_Leaf(start, end, text[start:end], lead, block, words, footnotes > 0))
    return leaves


def _differences(text: str, wanted: str) -> dict[int, Counter[str]]:
    """By block of `wanted`, the tokens in which the two would differ once published."""
    if text == wanted:
        return {}
    ours, theirs = (_leaves(as_published(x)) for x in (text, wanted))
    found: dict[int, Counter[str]] = {}
    for hunk in hunks([x.text for x in ours], [x.text for x in theirs]):
        a = _TOKEN.findall("\n".join(ours[n].text for n in hunk.old))
        b = _TOKEN.findall("\n".join(theirs[n].text for n in hunk.new))
        tokens = Counter(f"-{x}" for x in (Counter(a) - Counter(b)).elements())
        tokens += Counter(f"+{x}" for x in (Counter(b) - Counter(a)).elements())
        near = hunk.new or range(max(hunk.new.start - 1, 0), min(hunk.new.start + 1, len(theirs)))
        for n, block in enumerate(dict.fromkeys(theirs[n].block for n in near)):
            found[block] = found.get(block, Counter()) + tokens if not n else +tokens
    return found
