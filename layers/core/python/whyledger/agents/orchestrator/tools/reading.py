"""The tool that reads all that the PM can see of the project."""

from collections.abc import Callable, Iterator, Sequence
from uuid import UUID

from strands import tool

from whyledger import moments, references
from whyledger.agents.orchestrator.tools import documents
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, one_step
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why import asking
from whyledger.agents.orchestrator.why.grounds import Grounds
from whyledger.answers import changes, open_items, proposals, ticket_status
from whyledger.artifacts import store, versions
from whyledger.db.paging import Window
from whyledger.errors import Invalid
from whyledger.ledger import decisions, questions
from whyledger.models.blocks import RESULT_CHARS, Item, bounded
from whyledger.sources import sources

_LATEST_CHANGES = 200
_MARKUP_CHARS = 120
"""Allowed for an item's element, so that a page of items is never shortened."""


class ReadingTools(Toolbox):
    @tool
    @one_step
    def read(self, what: str, section: str | None = None, start: int = 0) -> str:
        """Read anything in this project that the PM can see.

        Args:
            what: A list: open (all that waits), decisions, questions, proposals, sources, documents, tickets or changes. Or S-3 for a whole source. Or an artifact_id, for its text, comments, publish errors and tickets. Or D-7, a Jira key or a question, for decisions with their reasons, history and what rests on them.
            section: Of a document: a heading, to read only that part.
            start: To read on: the `next` of the last result.
        """  # noqa: E501
        turn, what, start = self.turn, what.strip(), max(start, 0)
        if not what:
            raise Invalid("Say what to read.")
        if listing := _LISTS.get(what.lower()):
            return _page(turn, what.lower(), list(listing(turn)), start)
        if references.number_of("S", what) is not None:
            return _page(turn, "source", list(_source(turn, what)), start)
        if documents.is_id(what) or section:
            return documents.read(turn, documents.named(turn, what), section, start)
        return self._why(what)

    def _why(self, about: str) -> str:
        found = asking.here(self.turn, about, "in_full")
        asking.require_known(about, found)
        earlier = self.receipts.grounds
        grounds = Grounds(about, found, bool(earlier and earlier.is_for_a_reason))
        self.receipts.grounds = earlier if earlier and found.is_empty else grounds
        return grounds.block(self.turn)


def _page(turn: Turn, name: str, items: Sequence[Item], start: int) -> str:
    """Whole items from `start`. Each is noted, so that an erasure reaches the model's prose."""
    room, end = RESULT_CHARS, start
    for item in items[start:]:
        room -= len(item.text) + len(str(item.about)) + _MARKUP_CHARS
        if room < 0 and end > start:
            break
        end += 1
        if item.id:
            turn.material.add(UUID(item.id), item.text, str(item.about.get("ref") or "") or None)
    more = [Item("more", "Read on.", "", about={"next": end})] * (end < len(items))
    return bounded(name, [*items[start:end], *more], empty="There is none.")


def _open(turn: Turn) -> Iterator[Item]:
    for each in open_items.of(turn.tx, turn.access):
        if each.other:
            turn.material.add(each.other.decision_id, each.other.summary, each.other.ref)
        if each.type == "proposal":
            continue
        about = {"ref": each.ref} if each.ref else {"artifact_id": each.id}
        yield Item(each.type, each.summary, "", str(each.id), about)
    if waiting := len(proposals.open_in(turn.tx, turn.access)):
        yield Item("proposals", "Read proposals for these.", "", about={"count": waiting})
    gaps = versions.gap_counts(turn.tx, turn.access)
    for row in store.by_ids(turn.tx, turn.access, gaps):
        counted = {"artifact_id": row.artifact_id, "count": gaps[row.artifact_id]}
        yield Item("gaps", row.title, "", str(row.artifact_id), counted)


def _decisions(turn: Turn) -> Iterator[Item]:
    for each in decisions.in_force(turn.tx, turn.access):
        text = each.statement + (f"\nWhy: {each.reasoning}" if each.reasoning else "")
        about = {"ref": each.ref, "tags": " ".join(each.tags) or None}
        yield Item(each.kind, text, "", str(each.decision_id), about)


def _questions(turn: Turn) -> Iterator[Item]:
    for each in questions.all_in(turn.tx, turn.access):
        text = each.text + (f"\nAnswer: {each.answer}" if each.answer else "")
        yield Item(
            "question", text, "", str(each.question_id), {"ref": each.ref, "open": each.open}
        )


def _proposals(turn: Turn) -> Iterator[Item]:
    for each in proposals.open_in(turn.tx, turn.access):
        turn.read_outside_text = True
        text = each.summary + (f"\nWhy: {each.reasoning}" if each.reasoning else "")
        about = {"found_in": each.title, "speaker": each.decided_by or each.speaker}
        origin = each.turn_id or each.artifact_id or each.proposal_id
        yield Item("proposal", f"{text}\nSaid: {each.quote}", "", str(origin), about)


def _sources(turn: Turn) -> Iterator[Item]:
    for each in sources.in_project(turn.tx, turn.access):
        about = {"ref": each.ref, "kind": each.kind, "day": each.held_on}
        yield Item("source", each.title, "", str(each.source_id), about)


def _documents(turn: Turn) -> Iterator[Item]:
    for each in store.all_in(turn.tx, turn.access):
        about = {"artifact_id": each.artifact_id, "type": each.artifact_type, "status": each.status}
        yield Item("artifact", each.title, "", str(each.artifact_id), about)


def _tickets(turn: Turn) -> Iterator[Item]:
    for each in ticket_status.in_project(turn.tx, turn.access):
        turn.read_outside_text = True
        yield from (Item("line", x, "", str(each.artifact_id)) for x in each.text().splitlines())


def _changes(turn: Turn) -> Iterator[Item]:
    window = Window(limit=_LATEST_CHANGES)
    for each in changes.listed(turn.tx, turn.access, None, window, newest_first=True).items:
        yield Item("change", each.summary, "", str(each.id), {"day": moments.day_of(each.at)})


def _source(turn: Turn, ref: str) -> Iterator[Item]:
    source = sources.by_ref(turn.tx, turn.access, ref)
    turn.read_outside_text = True
    about = {"ref": source.ref, "day": source.held_on}
    yield Item("title", source.title, "", str(source.source_id), about)
    for each in sources.turns(turn.tx, turn.access, source.source_id):
        about = {"speaker": each.speaker, "heading": each.heading}
        yield Item("said", each.text, "", str(each.turn_id), about)


_LISTS: dict[str, Callable[[Turn], Iterator[Item]]] = {
    "open": _open,
    "decisions": _decisions,
    "questions": _questions,
    "proposals": _proposals,
    "sources": _sources,
    "documents": _documents,
    "tickets": _tickets,
    "changes": _changes,
}
