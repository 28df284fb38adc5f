"""What a source labels becomes proposals, each tied to the turns that hold its words."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from itertools import accumulate, takewhile
from uuid import UUID

from whyledger.db.database import Tx
from whyledger.ledger import tags
from whyledger.projects.access import Access
from whyledger.search import wording
from whyledger.sources import dates, proposal_rows, sources
from whyledger.sources.labelled import entries, finder, labels, statements
from whyledger.sources.labelled.entries import Labelled, Reference
from whyledger.sources.proposal_rows import NewProposal, Objection
from whyledger.sources.sources import Source
from whyledger.sources.supersession import Record

_IN_FIGURES = re.compile(r"\d\d?\D\d\d?\D\d+")
_OWN_SHARE = 0.7  # of a turn's words; the rest may be a heading above the entry

Turns = Sequence[tuple[UUID | None, str]]
"""Each turn's id and text. A forgotten turn has no id."""


def propose(tx: Tx, access: Access, source_id: UUID, markdown: str, turns: Turns) -> None:
    """`markdown` is a whole file, or turns that were added to a conversation."""
    if not labels.may_be_in(markdown):
        return
    source = sources.get(tx, access, source_id)
    found = finder.find(source.name, markdown, is_minutes=source.kind in ("meeting", "notes"))
    if not found:
        return
    text, start, days = _Text(turns), 0, _days(found)
    new: dict[UUID, NewProposal] = {}
    for each in found:
        start = text.turn_with(each.quote, start)
        drawn_on = [start, *(text.turn_with(words, start) for words in _other_words(each))]
        ids = [turn_id for index in dict.fromkeys(drawn_on) if (turn_id := turns[index][0])]
        if len(ids) == len(set(drawn_on)):
            own = [turn_id for index in text.turns_of(each, start) if (turn_id := turns[index][0])]
            proposal = _proposal(source, each, ids, days.get(each.date))
            proposal.record = _record(source, each, own)
            # A summary at the end repeats a decision in fewer words. A log may also reverse it.
            known = new.get(proposal.proposal_id)
            if known is None or known.standing != proposal.standing or not known.reasoning:
                new[proposal.proposal_id] = proposal
    proposal_rows.save(tx, access, list(new.values()))


def _days(found: Sequence[Labelled]) -> dict[str | None, date | None]:
    """A log's 24/02/2026 shows that its 03/04/2026 has the day first too."""
    written = {x.date: it for x in found if x.date and (it := dates.first_in(x.date))}
    in_figures = (x for x in written.values() if _IN_FIGURES.fullmatch(x.text))
    shown = {_has_day_first(x, x.day) for x in in_figures if x.day and x.day.day != x.day.month}
    return {
        text: x.day or next((day for day in x.days if shown == {_has_day_first(x, day)}), None)
        for text, x in written.items()
    }


def _has_day_first(written: dates.WrittenDate, day: date) -> bool:
    return int(re.split(r"\D", written.text)[0]) == day.day


def _other_words(found: Labelled) -> list[str]:
    lines = [found.quote, *(found.reasoning or "").removeprefix("Context: ").splitlines()]
    said = [sentence for line in lines for sentence in statements.sentences(line)]
    return [*said, *found.rejected_options, *found.dissent]


def _proposal(
    source: Source, found: Labelled, turn_ids: list[UUID], day: date | None
) -> NewProposal:
    """A record's date is its source's, so that correcting the one corrects the other."""
    has_own_date = bool(found.date) and not found.is_record
    words = wording.plain(found.summary)
    # The turns of a record whose whole text went with a forgotten turn may not show its status.
    is_history = found.standing == "accepted" and not source.in_force
    return NewProposal(
        proposal_id=wording.identity(source.project_id, source.source_id, "label", words),
        found_by="label",
        standing="superseded" if is_history else found.standing,
        source_id=source.source_id,
        turn_id=turn_ids[0],
        decider_turn_id=turn_ids[0],
        turn_ids=turn_ids,
        kind=found.kind,
        summary=found.summary,
        quote=found.quote,
        reasoning=found.reasoning,
        rejected_options=list(found.rejected_options),
        dissent=[Objection(quote=each) for each in found.dissent],
        scope=found.scope,
        tags=_tags(found.tags),
        has_own_date=has_own_date,
        decided_at=datetime.combine(day, time(12), UTC) if day and has_own_date else None,
        decided_by=found.decided_by,
    )


def _tags(written: Sequence[str]) -> list[str]:
    """What cannot be a tag is left in the source."""
    found = []
    for each in written:
        with suppress(ValueError):
            found.append(tags.tag(each))
    return list(dict.fromkeys(found))[: tags.MOST]


def _record(source: Source, found: Labelled, turn_ids: list[UUID]) -> Record | None:
    """Records are numbered by folder, and the entries of a log by that log."""
    folder = posixpath.dirname(source.name.replace("\\", "/"))

    def names(reference: Reference) -> list[str]:
        series = [f"folder {folder}", "any"] if found.is_record else [str(source.source_id)]
        files = [f"file {reference.file}"] if reference.file else []
        return files + [f"{each} {reference.number}" for each in series if reference.number]

    own = Reference(found.number, entries.file_name(source.name) if found.is_record else None)
    if not (names(own) or found.supersedes or found.standing in proposal_rows.ENDED):
        return None
    return Record(
        names=names(own),
        supersedes=list(map(names, found.supersedes)),
        superseded_by=list(map(names, found.superseded_by)),
        was_accepted=found.standing in ("accepted", "superseded"),
        is_source=found.is_record,
        turn_ids=turn_ids,
    )


class _Text:
    """A reader and the finder cut and clean the text each in their own way, so words tie them."""

    def __init__(self, turns: Turns) -> None:
        self._turns = [f" {wording.plain(text)} " for _, text in turns]
        self._whole = "".join(self._turns)
        self._starts = [0, *accumulate(map(len, self._turns))]

    def turns_of(self, entry: Labelled, stated: int) -> list[int]:
        """The turn that states it, and those around that in its section, if it fills them."""
        own = set(wording.plain(entry.text).split())

        def is_filled(index: int) -> bool:
            words = self._turns[index].split()
            return sum(word in own for word in words) >= _OWN_SHARE * len(words)

        # What is struck through is in no turn.
        if f" {wording.plain(entry.quote)} " not in self._turns[stated] or not is_filled(stated):
            return []
        reach = entry.text.count("\n") * entry.is_section
        before = range(stated - 1, max(stated - reach, 0) - 1, -1)
        after = range(stated + 1, min(stated + reach + 1, len(self._turns)))
        return [stated, *takewhile(is_filled, before), *takewhile(is_filled, after)]

    def turn_with(self, words: str, start: int) -> int:
        """The first from `start` on, else the last before it, else the one with most of them."""
        wanted = f" {wording.plain(words)} "
        at = self._whole.find(wanted, self._starts[start])
        if at < 0:
            at = self._whole.rfind(wanted)
        if at >= 0:
            return bisect_right(self._starts, at) - 1
        distinct = [f" {word} " for word in set(wanted.split())]
        near = range(max(start - 100, 0), min(start + 1_000, len(self._turns)))
        return max(
            near, key=lambda n: (sum(x in self._turns[n] for x in distinct), -abs(n - start))
        )
