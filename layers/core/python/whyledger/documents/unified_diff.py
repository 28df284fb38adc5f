"""The difference between two texts, as `diff -u` writes it."""

from collections.abc import Iterator, Sequence

from whyledger.documents.alignment import Hunk, hunks

_CONTEXT = 3


def lines(old: Sequence[str], new: Sequence[str], old_name: str, new_name: str) -> Iterator[str]:
    groups: list[list[Hunk]] = []
    for hunk in hunks(old, new):
        if not groups or hunk.old.start - groups[-1][-1].old.stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    if groups:
        yield from (f"--- {old_name}", f"+++ {new_name}")
    for group in groups:
        first, last = group[0], group[-1]
        before, after = min(first.old.start, _CONTEXT), min(len(old) - last.old.stop, _CONTEXT)
        at = first.old.start - before
        was = _span(at, last.old.stop + after)
        yield f"@@ -{was} +{_span(first.new.start - before, last.new.stop + after)} @@"
        for hunk in group:
            yield from (f" {line}" for line in old[at : hunk.old.start])
            yield from (f"-{old[n]}" for n in hunk.old)
            yield from (f"+{new[n]}" for n in hunk.new)
            at = hunk.old.stop
        yield from (f" {line}" for line in old[at : at + after])


def _span(start: int, stop: int) -> str:
    return str(stop) if stop - start == 1 else f"{start + (stop > start)},{stop - start}"
