"""Which passage each of a new version's references to a source means."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from whyledger import references
from whyledger.artifacts import citations
from whyledger.artifacts.citations import Pin, SourceCitation
from whyledger.artifacts.store import ArtifactRow
from whyledger.artifacts.versions import Version
from whyledger.db.database import Tx
from whyledger.documents import quotations, source_refs
from whyledger.documents.prose import CITATION, lines_of
from whyledger.documents.source_refs import SourceRef
from whyledger.projects import projects
from whyledger.projects.access import Access
from whyledger.search.quotation import mentions
from whyledger.search.words import key_terms, terms
from whyledger.sources import sources
from whyledger.sources.sources import Source, SourceTurn

_COPIED_WORDS = 8
"""So many words in a row are a quotation, with or without its marks."""


def imported(tx: Tx, access: Access, content: str) -> list[Pin]:
    """Another author's S-3 is tied only where our S-3 says the same."""
    return _pins(tx, access, content, "", [], source_refs.numbers_in(content))


def following(tx: Tx, artifact: ArtifactRow, content: str, earlier: Version | None) -> list[Pin]:
    """A line that has not changed keeps its pins, whatever has become of the source."""
    if not source_refs.numbers_in(content):
        return []
    before = earlier.content if earlier else ""
    cited = citations.of_version(tx, artifact, earlier.version) if earlier else []
    foreign = source_refs.numbers_in(before) - {each.number for each in cited}
    return _pins(tx, artifact.access, content, before, cited, foreign)


def _pins(
    tx: Tx,
    access: Access,
    content: str,
    before: str,
    cited: Sequence[SourceCitation],
    foreign: set[int],
) -> list[Pin]:
    if not (found := source_refs.find(content)):
        return []
    old_lines, lines = ([x.rstrip() for x in lines_of(text)] for text in (before, content))
    kept = {(old_lines[each.line - 1], each.place): each for each in cited}
    unchanged, lost = set(old_lines), {each.number for each in cited if each.forgotten}
    texts = {
        references.number_in(x.ref): _Text(tx, access, x) for x in sources.in_project(tx, access)
    }
    issued = projects.last_number(tx, access, "source_num")
    pins = []
    for ref in found:
        line, is_sure = lines[ref.line - 1], ref.is_plain and ref.number not in foreign
        pin: Pin | None = None
        if old := kept.get((line, ref.place)):
            pin = Pin(**vars(old) | {"line": ref.line})
        elif line in unchanged:
            continue
        elif ref.number in texts:
            pin = texts[ref.number].pin(ref, is_sure=is_sure)
            if pin and ref.number in lost and _quotes(ref.statement) and not pin.quoted:
                pin = _forgotten(ref)
        elif ref.number in lost or (is_sure and 0 < ref.number <= issued):
            pin = _forgotten(ref)
        pins += [pin] if pin else []
    return pins


def _forgotten(ref: SourceRef) -> Pin:
    return Pin(**vars(ref), quoted=bool(_quotes(ref.statement)))


def _quotes(statement: str) -> list[str]:
    return [each.words for each in quotations.find(statement)] or quotations.in_marks(statement)


class _Text:
    """A source's turns, read when a reference first needs them."""

    def __init__(self, tx: Tx, access: Access, source: Source) -> None:
        self._tx, self._access, self._source = tx, access, source

    @cached_property
    def _turns(self) -> list[tuple[SourceTurn, frozenset[str]]]:
        turns = sources.all_turns(self._tx, self._access, self._source.source_id)
        return [(turn, frozenset(terms(turn.text))) for turn in turns]

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(term for _, words in self._turns for term in words)

    def pin(self, ref: SourceRef, *, is_sure: bool) -> Pin | None:
        """The turn that it quotes, or else the one that has most of its rarer words."""
        source, said = self._source, CITATION.sub("", ref.statement)
        turn = next(filter(None, map(self._quoted_in, _quotes(ref.statement))), None)
        quoted = turn is not None
        if turn is None:
            words = set(key_terms(said)) - set(key_terms(references.ref("S", ref.number)))
            turn, shared = self._closest(words)
            if not is_sure and (shared < 2 or shared < len(words) / 3):
                return None
            quoted = turn is not None and _copies(said, turn.text)
        return Pin(
            **vars(ref),
            source_id=source.source_id,
            source_version=turn.version if turn else source.version,
            turn_id=turn.turn_id if turn else None,
            quoted=quoted,
        )

    def _quoted_in(self, quote: str) -> SourceTurn | None:
        longest = max(quote.replace("...", "…").split("…"), key=len)
        wanted = set(terms(longest))
        holders = (turn for turn, words in self._turns if wanted and wanted <= words)
        return next((turn for turn in holders if mentions(longest, turn.text)), None)

    def _closest(self, words: set[str]) -> tuple[SourceTurn | None, int]:
        current = (each for each in self._turns if each[0].version == self._source.version)
        shared = ((turn, common) for turn, own in current if (common := words & own))
        best = max(shared, key=lambda x: sum(1 / self._spread[w] for w in x[1]), default=None)
        return (best[0], len(best[1])) if best else (None, 0)


def _copies(statement: str, text: str) -> bool:
    words, whole = terms(statement), f" {' '.join(terms(text))} "
    runs = (words[at : at + _COPIED_WORDS] for at in range(len(words) - _COPIED_WORDS + 1))
    return any(f" {' '.join(run)} " in whole for run in runs)
