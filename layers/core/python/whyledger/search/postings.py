"""Where each term is used. Texts are read in batches, so that numpy does the work for each use."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from whyledger.search import words

Numbers = NDArray[np.intc]

# A longer one, such as a sentence in a script without spaces, seldom comes twice.
_LONGEST_WORD_KEPT = 30


class _Vocabulary(dict[str, bytes]):
    """Maps what stands between two spaces to its terms' numbers, packed. Most words recur."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.by_root: dict[str, list[str]] = defaultdict(list)

    def __missing__(self, word: str) -> bytes:
        packed = array("i", map(self._number, words.terms(word))).tobytes()
        if len(word) <= _LONGEST_WORD_KEPT:
            self[word] = packed
        return packed

    def _number(self, term: str) -> int:
        if term not in self.numbers and (root := words.root(term)):
            self.by_root[root].append(term)
        return self.numbers.setdefault(term, len(self.numbers))


class Postings:
    def __init__(self) -> None:
        self._vocabulary = _Vocabulary()
        self._uses: dict[int, array[int]] = defaultdict(partial(array, "i"))

    def add(self, texts: Sequence[str], labels: Sequence[int]) -> tuple[Numbers, Numbers]:
        """Note each text's terms under its label. Returns each use's term and its label."""
        of_word = self._vocabulary.__getitem__
        packed = [b"".join(map(of_word, text.split())) for text in texts]
        terms = np.frombuffer(b"".join(packed), np.intc)
        counts = np.array(list(map(len, packed))) // terms.itemsize
        uses = np.repeat(np.array(labels, np.intc), counts)
        # A stable argsort, but several times faster.
        order = np.sort(terms.astype(np.int64) << 32 | np.arange(len(terms))) & 0xFFFF_FFFF
        by_term, starts = uses[order], np.flatnonzero(np.diff(terms[order], prepend=-1))
        ends = np.append(starts, len(terms))[1:]
        for term, start, end in np.column_stack([terms[order[starts]], starts, ends]).tolist():
            self._uses[term].frombytes(by_term[start:end].tobytes())
        return terms, uses

    def numbers(self, terms: Collection[str]) -> list[int]:
        """Of those that have been used."""
        return [self._vocabulary.numbers[x] for x in terms if x in self._vocabulary.numbers]

    def uses(self, term: str) -> Sequence[int]:
        """The label of each use, in the order in which they were added."""
        return self._uses.get(self._vocabulary.numbers.get(term, -1), ())

    def with_root(self, root: str) -> Sequence[str]:
        return self._vocabulary.by_root.get(root, ())
