"""Embeddings in memory: a bit a dimension to shortlist by, and a byte to measure with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Slots = NDArray[np.intp]
Scores = NDArray[np.float32]

# The value of each two bytes as a big-endian half. Looking it up is faster than numpy's cast.
_FLOATS = np.arange(2**16, dtype=np.uint16).view(">f2").astype(np.float32)


def grown(column: NDArray[Any], size: int, order: Any = "C") -> NDArray[Any]:
    """A copy with room for `size` rows and half as many again."""
    larger = np.zeros((size * 3 // 2 + 16, *column.shape[1:]), column.dtype, order)
    larger[: len(column)] = column
    return larger


def best(scores: NDArray[Any], among: NDArray[np.bool_], count: int) -> Slots:
    """The `count` slots that score highest, in no order."""
    slots = np.flatnonzero(among)
    if len(slots) <= count:
        return slots
    return slots[np.argpartition(scores[slots], -count)[-count:]]


class Vectors:
    def __init__(self) -> None:
        self.present = np.zeros(1, bool)
        self._bytes = np.zeros((1, 0), np.int8)
        self._scale = np.zeros(1, np.float32)
        self._signs = np.zeros((1, 0), np.uint64)

    @property
    def dimensions(self) -> int:
        return int(self._bytes.shape[1])

    def put(self, size: int, slots: Slots, embeddings: Sequence[bytes | None]) -> None:
        """Make room for `size` slots, and fill these from pgvector's binary form of a halfvec."""
        if size > len(self.present):
            self.present, self._scale = grown(self.present, size), grown(self._scale, size)
            self._bytes, self._signs = grown(self._bytes, size), grown(self._signs, size, "F")
        self.present[slots] = list(map(bool, embeddings))
        slots = slots[self.present[slots]]
        if not len(slots):
            return
        halves = np.frombuffer(b"".join(filter(None, embeddings)), np.uint16)
        vectors = _FLOATS.take(
            halves.reshape(len(slots), -1)[:, 2:]
        )  # after a header of four bytes
        signs = _signs(vectors)
        if not self.dimensions:
            self._bytes = np.zeros((len(self.present), vectors.shape[1]), np.int8)
            self._signs = np.zeros((len(self.present), signs.shape[1]), np.uint64, "F")
        scale = np.abs(vectors).max(axis=1) / 127
        self._bytes[slots] = np.rint(vectors / scale[:, None])
        self._scale[slots], self._signs[slots] = scale, signs

    def cosines(self, query: Scores, slots: Slots) -> Scores:
        products: Scores = np.einsum("ij,j->i", self._bytes[slots], query, dtype=np.float32)
        return products * self._scale[slots]

    def rows(self, slots: Slots) -> NDArray[np.float32]:
        return self._bytes[slots] * self._scale[slots, None]

    def shortlist(self, query: Scores, among: NDArray[np.bool_], count: int) -> Slots:
        """The slots whose signs agree most with the query's, which the nearest are among."""
        if np.count_nonzero(among) <= count:
            return np.flatnonzero(among)
        agreement = np.zeros(len(among), np.int16)
        for column, word in zip(self._signs.T, _signs(query[None])[0], strict=True):
            agreement += np.bitwise_count(column[: len(among)] ^ ~word)
        return best(agreement, among, count)


def _signs(vectors: Scores) -> NDArray[np.uint64]:
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64)
