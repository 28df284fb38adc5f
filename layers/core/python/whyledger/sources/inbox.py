"""Proposals as people see them.

Whether one waits, and what it repeats or replaces, is worked out when it is read, so it follows
every later source, correction and undo.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, time
from functools import cached_property, lru_cache
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger import moments
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import NotFound
from whyledger.ledger import statements
from whyledger.ledger.decisions import Kind
from whyledger.ledger.origins import Dissent, Origin
from whyledger.ledger.statements import Recorded, Statements
from whyledger.projects.access import Access
from whyledger.search import wording
from whyledger.search.words import key_terms
from whyledger.sources import proposal_rows, supersession
from whyledger.sources.proposal_rows import FoundBy, FoundIn, Row

Status = Literal["open", "confirmed", "dismissed", "skipped"]
Skipped = Literal["repeated", "replaced", "superseded", "rejected", "undecided"]

# Every reading goes through the summaries of all that wait.
_plain = lru_cache(20_000)(wording.plain)
_key_terms = lru_cache(20_000)(key_terms)


class Related(DeferredModel):
    """A decision, or another proposal."""

    id: UUID
    type: Literal["decision", "proposal"]
    ref: str | None = Field(description="The decision's, or that of the proposal's source.")
    summary: str
    decided_at: datetime | None


class Proposal(DeferredModel):
    proposal_id: UUID
    project_id: UUID
    project: str
    kind: Kind
    summary: str
    reasoning: str | None
    rejected_options: list[str]
    dissent: list[Dissent]
    decided_at: datetime | None = Field(description="Null if no date is known.")
    decided_by: str | None
    scope: str | None
    tags: list[str]
    quote: str
    source: Origin | None
    found_in: FoundIn
    found_by: FoundBy
    proposed_by: str | None = Field(None, description="The member who suggested it.")
    proposed_by_name: str | None = None
    dismissed_by: str | None = Field(None, description="If it is its proposer, they took it back.")
    dismissed_by_name: str | None = None
    title: str = Field(description="Of the source or artifact that it was found in.")
    speaker: str | None
    turn_id: UUID | None
    artifact_id: UUID | None
    status: Status = Field(description="`skipped`: it is not offered, for the reason given.")
    skipped_because: Skipped | None = None
    repeats: Related | None = None
    replaces: list[Related] = Field(default=[], description="Confirming it supersedes these.")
    resembles: Related | None = Field(default=None, description="It stays, unless you ask.")
    decision_id: UUID | None
    created_at: datetime


def is_older(at: datetime | None, than: datetime | None) -> bool:
    """A day with no hour is noon, so it is neither before nor after a time of that day."""
    if at is None or than is None:
        return False
    if time(12) in (at.astimezone(UTC).time(), than.astimezone(UTC).time()):
        return moments.day_of(at) < moments.day_of(than)
    return at < than


class Inbox:
    """One project's proposals, against its ledger and against one another."""

    def __init__(self, access: Access, rows: Sequence[Row], ledger: Statements) -> None:
        self.rows = {row.proposal_id: row for row in rows}
        self._statements, self._ledger = ledger, ledger.by_id
        self._all = {row.proposal_id: self._shown(access, row) for row in rows}
        self._older = supersession.superseded({x.proposal_id: x.record for x in rows if x.record})
        self._gone = {
            row.proposal_id
            for row in rows
            if self._all[row.proposal_id].status != "confirmed"
            and (row.is_dropped or row.found_by == "person")
        }
        # What was confirmed from a version of a source that now says something else.
        self._reworded: defaultdict[UUID | None, list[UUID]] = defaultdict(list)
        for row in rows:
            if row.standing == "dropped" and row.proposal_id not in self._gone:
                self._reworded[row.source_id].append(row.proposal_id)
        self._skip_history()
        self._skip_repeats()
        for proposal in self._all.values():
            if proposal.status in ("open", "skipped"):
                self._link(proposal)

    @classmethod
    def read(cls, tx: Tx, access: Access, *, shared_only: bool = False) -> "Inbox":
        rows = proposal_rows.in_project(tx, access, shared_only=shared_only)
        return cls(access, rows, statements.in_project(tx, access) if rows else Statements())

    @classmethod
    def waiting(cls, tx: Tx, access: Access) -> "Inbox":
        """The open and the skipped ones are as in `read`. Most of the settled ones are left out."""
        rows = proposal_rows.in_project(tx, access, with_history=False)
        return cls(access, rows, statements.in_project(tx, access) if rows else Statements())

    def having(self, *statuses: Status) -> list[Proposal]:
        shown = (each for key, each in self._all.items() if key not in self._gone)
        return [each for each in shown if each.status in statuses]

    def get(self, proposal_id: UUID) -> Proposal:
        row = self.rows.get(proposal_id)
        if row is None or (proposal_id in self._gone and row.found_by != "person"):
            raise NotFound("There is no such proposal. Its source may have changed.")
        return self._all[proposal_id]

    def disowned(self) -> dict[UUID, Row]:
        """The decisions in force that their own source now calls superseded or rejected."""
        offered = {old.id for each in self.having("open") for old in each.replaces}
        found = {}
        for row in (each for each in self.rows.values() if each.standing in proposal_rows.ENDED):
            earlier = self._reworded[row.source_id] if row.record and row.record.is_source else []
            for held in filter(None, map(self.related, [row.proposal_id, *earlier])):
                if held.type == "decision" and held.id not in offered:
                    found[held.id] = row
        return found

    def sharing_words(self, text: str, limit: int) -> list[Related]:
        """The decisions in force and the open proposals that have most of its telling words."""
        counts = Counter[Recorded | UUID]()
        for term in _key_terms(text):
            counts.update(self._decisions_by_term[term])
            counts.update(self._open_by_term.get(term, ()))
        most = (x if isinstance(x, UUID) else x.decision_id for x, _ in counts.most_common(limit))
        return list(filter(None, map(self.related, most)))

    def related(self, key: UUID, *, follow: bool = False) -> Related | None:
        """The open proposal or decision in force; with `follow`, also one that took its place."""
        if proposal := self._all.get(key):
            if proposal.decision_id is None:
                is_open = proposal.status == "open" and key not in self._gone
                return self._as_related(proposal) if is_open else None
            key = proposal.decision_id
        decision = self._ledger.get(key)
        while follow and decision and decision.status == "superseded" and decision.superseded_by:
            decision = self._ledger.get(decision.superseded_by)
        return self._as_related(decision) if decision and decision.status == "active" else None

    def twins(self, ids: Sequence[UUID]) -> list[UUID]:
        """The proposals that are skipped because they repeat one of these."""
        skipped = self.having("skipped")
        return [x.proposal_id for x in skipped if x.repeats and x.repeats.id in ids]

    def _shown(self, access: Access, row: Row) -> Proposal:
        decision = self._ledger.get(row.decision_id) if row.decision_id else None
        is_recorded = decision is not None and decision.status != "undone"
        against = (each for each in row.dissent if row.holds(each.turn_id))
        dissent = [Dissent(speaker=row.speaker_of(x.turn_id), quote=x.quote) for x in against]
        said, source = row.said, None
        if said and row.source_id:
            source = Origin.model_validate(
                vars(row) | {"version": said.version, "dissent": dissent}
            )
        at = said.timestamp if said and not row.has_own_date else row.decided_at
        found = {
            "project_id": access.project_id,
            "project": access.project,
            "reasoning": row.reasoning if row.holds(row.reason_turn_id) else None,
            "dissent": dissent,
            "decided_at": at,
            "decided_by": row.decided_by or row.speaker_of(row.decider_turn_id),
            "speaker": said.speaker if said else row.speaker,
            "source": source,
            "replaces": [],
            "status": "confirmed" if is_recorded else row.status.replace("confirmed", "open"),
            "decision_id": row.decision_id if is_recorded else None,
        }
        return Proposal.model_validate(vars(row) | found | row.edits)

    def _skip_history(self) -> None:
        ended = {old for older in self._older.values() for old in older}
        replaced = {key for x in self.having("confirmed") for key in self._meant_to_replace(x)}
        for proposal in self.having("open"):
            standing = self.rows[proposal.proposal_id].standing
            if proposal.proposal_id in ended:
                _skip(proposal, "superseded")
            elif standing != "accepted" and standing != "dropped":
                _skip(proposal, standing)
            elif proposal.proposal_id in replaced:
                _skip(proposal, "replaced")

    def _skip_repeats(self) -> None:
        """Of those in the same words, the one that says most is offered, and then the oldest."""
        recorded = self._statements.index(_plain_words)
        for each in self.having("confirmed"):
            if each.decision_id:
                for summary in (each.summary, self.rows[each.proposal_id].summary):
                    recorded[_plain(summary)].append(self._ledger[each.decision_id])
        offered: dict[str, Proposal] = {}
        passages = [x for key, x in self._all.items() if self.rows[key].found_by == "person"]
        unrecorded = [each for each in passages if each.status == "open"]
        for proposal in sorted(self.having("open"), key=_preference) + unrecorded:
            row, words = self.rows[proposal.proposal_id], _plain(proposal.summary)
            same: Recorded | Proposal | None = _repeated(proposal, recorded[words])
            if row.found_by != "person":
                same = same or offered.get(words)
            same = same or self._said_to_repeat(proposal)
            if same:
                proposal.repeats = self._as_related(same)
                _skip(proposal, "repeated")
            else:
                offered[words] = proposal

    def _said_to_repeat(self, proposal: Proposal) -> Recorded | Proposal | None:
        """What a model took it for a repeat of, unless a person has reworded it since."""
        row = self.rows[proposal.proposal_id]
        key = None if "summary" in row.edits else row.repeats_id
        if other := self._all.get(key) if key else None:
            if other.decision_id is None:
                is_alive = other.status in ("open", "skipped") and key not in self._gone
                return other if is_alive else None
            key = other.decision_id
        return _repeated(proposal, [self._ledger[key]]) if key in self._ledger else None

    def _link(self, proposal: Proposal) -> None:
        """Unasked it replaces nothing newer, nor anything on a model's word if it is undated."""
        row = self.rows[proposal.proposal_id]
        is_asked = "supersedes" in row.edits
        for key in self._meant_to_replace(proposal):
            old = self.related(key, follow=not is_asked)
            if old is None or old in proposal.replaces:
                continue
            is_dated = proposal.decided_at or key != row.replaces_id
            if is_asked or (is_dated and not is_older(proposal.decided_at, old.decided_at)):
                proposal.replaces = [*proposal.replaces, old]
            else:
                proposal.resembles = old
        if is_asked and not proposal.replaces:
            declined = filter(None, [row.replaces_id, *self._older.get(row.proposal_id, [])])
            proposal.resembles = next(filter(None, map(self.related, declined)), None)

    def _meant_to_replace(self, proposal: Proposal) -> list[UUID]:
        row = self.rows[proposal.proposal_id]
        if "supersedes" in row.edits:
            return [UUID(each) for each in [row.edits["supersedes"]] if each]
        other = self._all.get(row.replaces_id) if row.replaces_id else None
        if proposal.status == "confirmed" and other and not _follows(proposal, other):
            return []
        older = [*filter(None, [row.replaces_id]), *self._older.get(row.proposal_id, [])]
        if row.record and row.record.is_source:
            older += self._reworded.get(row.source_id, [])
        return older

    def _as_related(self, it: Recorded | Proposal) -> Related:
        if isinstance(it, Recorded):
            named = {"id": it.decision_id, "type": "decision", "ref": it.ref}
        else:
            named = {"id": it.proposal_id, "type": "proposal", "ref": self.rows[it.proposal_id].ref}
        return Related.model_validate(vars(it) | named)

    @cached_property
    def _decisions_by_term(self) -> statements.Index:
        return self._statements.index(_terms_in_force)

    @cached_property
    def _open_by_term(self) -> dict[str, list[UUID]]:
        keys: defaultdict[str, list[UUID]] = defaultdict(list)
        for each in self.having("open"):
            for term in _key_terms(each.summary):
                keys[term].append(each.proposal_id)
        return keys


def _plain_words(of: Recorded) -> list[str]:
    return [_plain(of.summary)]


def _terms_in_force(of: Recorded) -> list[str]:
    return _key_terms(of.summary) if of.status == "active" else []


def _skip(proposal: Proposal, reason: Skipped) -> None:
    proposal.status, proposal.skipped_because = "skipped", reason


def _follows(proposal: Proposal, other: Proposal) -> bool:
    return bool(proposal.decided_at) and not is_older(proposal.decided_at, other.decided_at)


def _preference(proposal: Proposal) -> tuple[bool, bool, datetime]:
    return (
        not proposal.reasoning,
        not proposal.decided_at,
        proposal.decided_at or proposal.created_at,
    )


def _repeated(proposal: Proposal, same: Iterable[Recorded]) -> Recorded | None:
    """One that has ended is repeated too, unless the proposal comes after that and renews it."""
    held = [each for each in same if each.status not in ("undone", "erased")]
    held.sort(key=lambda each: each.status != "active")
    return next((x for x in held if not is_older(x.ended_at, proposal.decided_at)), None)
