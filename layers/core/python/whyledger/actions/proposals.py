"""Editing, confirming and dismissing proposals, and recording a passage of a source."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from uuid import UUID

from pydantic import Field

from whyledger import limits
from whyledger.actions import decisions as actions
from whyledger.actions.decisions import NewDecision
from whyledger.answers import proposals
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.ledger import decisions, origins, sessions
from whyledger.ledger.decisions import Decision, Kind
from whyledger.ledger.parts import shortened
from whyledger.ledger.project_ledger import Actor, Change
from whyledger.ledger.scopes import Scope
from whyledger.ledger.tags import Tags
from whyledger.limits import Summary, Text, Title
from whyledger.moments import Past
from whyledger.projects import projects
from whyledger.projects.access import Access, Role, access_to
from whyledger.search import quotation, wording
from whyledger.sources import proposal_rows, sources
from whyledger.sources.inbox import Inbox, Proposal, Related, is_older
from whyledger.sources.proposal_rows import NewProposal

_RECORDED = {"kind", "summary", "reasoning", "rejected_options", "decided_by", "scope", "tags"}
_CLEARABLE = {"reasoning", "decided_at", "decided_by", "scope", "supersedes"}


class Edits(DeferredModel):
    """What is left out stays as it is."""

    summary: Summary | None = None
    kind: Kind | None = None
    reasoning: Text | None = None
    rejected_options: list[Summary] | None = Field(None, max_length=limits.REJECTED_OPTIONS)
    decided_at: Past | None = None
    decided_by: Title | None = None
    scope: Scope | None = None
    tags: Tags | None = None
    supersedes: UUID | None = Field(None, description="A decision, or another open proposal.")

    def given(self) -> dict[str, object]:
        """Null takes away what a decision can do without."""
        fields = self.model_dump(mode="json", include=set(Edits.model_fields), exclude_unset=True)
        return {name: x for name, x in fields.items() if x is not None or name in _CLEARABLE}

    def without_nulls(self) -> "Edits":
        return Edits.model_validate(self.model_dump(exclude_none=True))


class Confirmation(Edits):
    """What is left out, or null, is taken as it was proposed."""

    session_id: UUID | None = Field(None, description="By default, it is in no session.")


class PassageDecision(Edits):
    """By default it is in the quotation's words, with the time and speaker of the first turn."""

    turn_ids: list[UUID] = Field(min_length=1, max_length=50)
    quote: Text | None = Field(None, description="Words of those turns; by default all of them.")


def edit(tx: Tx, user_id: str, proposal_id: UUID, edits: Edits) -> Proposal:
    access = _locked(tx, user_id, [proposal_id])
    inbox = Inbox.read(tx, access)
    _edit(tx, inbox, inbox.get(proposal_id), edits)
    return proposals.compared(Inbox.read(tx, access), proposal_id)


def confirm(tx: Tx, user_id: str, proposal_id: UUID, edits: Confirmation) -> Decision:
    given = {proposal_id: edits.without_nulls()}
    return confirm_all(tx, user_id, [proposal_id], given, edits.session_id)[0]


def confirm_all(
    tx: Tx,
    user_id: str,
    ids: Sequence[UUID],
    edits: Mapping[UUID, Edits],
    session_id: UUID | None = None,
) -> list[Decision]:
    """All or none, in the order of their dates. What is in the ledger is not recorded again."""
    access = _locked(tx, user_id, ids)
    if session_id:
        session = sessions.lock(tx, user_id, session_id)
        if session.project_id != access.project_id:
            raise Invalid(f"That session is not in the project {access.project}.")
        session.require_active()
    if not set(edits) <= set(ids):
        raise Invalid("`edits` names a proposal that is not among `ids`.")
    inbox = Inbox.read(tx, access)
    for proposal_id, each in edits.items():
        _edit(tx, inbox, inbox.get(proposal_id), each)
    batch = _Batch(tx, Actor(access, session_id), Inbox.read(tx, access) if edits else inbox, ids)
    made = list(dict.fromkeys(batch.confirm(each) for each in _by_date(batch.inbox, ids)))
    found = {each.decision_id: each for each in decisions.by_ids(tx, access, made)}
    return [found[each] for each in made]


def dismiss(tx: Tx, user_id: str, proposal_id: UUID) -> Proposal:
    return dismiss_all(tx, user_id, [proposal_id])[0]


def dismiss_all(tx: Tx, user_id: str, ids: Sequence[UUID]) -> list[Proposal]:
    """What repeats one goes with it, or it would be offered in its place.

    A member may take back their own, which leaves anyone else's in the same words.
    """
    access = _locked(tx, user_id, ids, "reviewer")
    inbox = Inbox.read(tx, access)
    others = [x.proposal_id for x in map(inbox.get, ids) if x.proposed_by != user_id]
    if others:
        access.require("editor")
    for proposal in map(inbox.get, ids):
        if proposal.status == "confirmed":
            raise _refusal(proposal, "has been confirmed already; undo that first")
    proposal_rows.dismiss(tx, access, [*ids, *inbox.twins(others)])
    return list(map(Inbox.read(tx, access).get, dict.fromkeys(ids)))


def reopen_all(tx: Tx, user_id: str, ids: Sequence[UUID]) -> list[Proposal]:
    """Take back a dismissal, or a confirmation with its decision, the latest first."""
    access = _locked(tx, user_id, ids)
    inbox = Inbox.read(tx, access)
    recorded = [each.decision_id for each in map(inbox.get, ids) if each.decision_id]
    left = decisions.by_ids(tx, access, recorded)
    while left:
        # Undoing one puts what it replaced back in force, and only then can that be undone.
        for each in [x for x in left if x.status == "active"][::-1] or left:
            actions.withdraw(tx, Actor(access), each.decision_id)
        left = [x for x in decisions.by_ids(tx, access, recorded) if x.status != "undone"]
    proposal_rows.settle(tx, ids, "open")
    return list(map(Inbox.read(tx, access).get, dict.fromkeys(ids)))


def record_passage(tx: Tx, access: Access, source_id: UUID, asked: PassageDecision) -> Decision:
    access.require("editor")
    projects.lock(tx, access.project_id)
    known = sources.of_turns(tx, access, asked.turn_ids)
    turns = [each for each in known.values() if each.source_id == source_id]
    turns.sort(key=lambda turn: turn.position)
    if len(turns) < len(set(asked.turn_ids)):
        raise NotFound("This source has no such turn.")
    text = "\n".join(turn.text for turn in turns)
    quote = (asked.quote or "").strip() or text
    if not quotation.mentions(quote, text):
        raise Invalid("quote: those are not whole words of these turns.", code="not_quoted")
    summary = asked.summary or limits.one_line(quote)
    if len(summary) > limits.SUMMARY_CHARS:
        raise Invalid("summary: the passage is too long to be one, so say what was decided.")
    words = wording.plain(quote), wording.plain(summary)
    new = NewProposal(
        proposal_id=wording.identity(access.project_id, source_id, "person", *words),
        found_by="person",
        source_id=source_id,
        turn_id=turns[0].turn_id,
        decider_turn_id=turns[0].turn_id,
        turn_ids=[turn.turn_id for turn in turns],
        summary=summary,
        quote=quote,
    )
    proposal_rows.save(tx, access, [new])
    return confirm_all(tx, access.user_id, [new.proposal_id], {new.proposal_id: asked})[0]


def _locked(tx: Tx, user_id: str, ids: Sequence[UUID], role: Role = "editor") -> Access:
    """The lock is the project's, so that of two clicks one wins."""
    access = access_to(tx, user_id, proposal_rows.project_of(tx, ids[0]), "proposal")
    access.require(role)
    projects.lock(tx, access.project_id)
    return access


def _edit(tx: Tx, inbox: Inbox, proposal: Proposal, edits: Edits) -> None:
    given, row = edits.given(), inbox.rows[proposal.proposal_id]
    if "reasoning" in given:
        given["reasoning"] = (edits.reasoning or "").strip() or None
    # A field that is sent back unchanged goes on following its source.
    shown = proposal.model_dump(mode="json") | {"supersedes": row.edits.get("supersedes", "")}
    changed = {name: value for name, value in given.items() if value != shown[name]}
    if not changed:
        return
    if proposal.status == "confirmed":
        raise _refusal(proposal, "has been confirmed already; amend its decision instead")
    old = edits.supersedes
    if old and (old == proposal.proposal_id or not inbox.related(old)):
        raise Conflict(
            "supersedes: that is neither a decision in force nor another open proposal of this "
            "project.",
            code="not_in_force",
        )
    proposal_rows.edit(tx, proposal.proposal_id, changed)


def _by_date(inbox: Inbox, ids: Sequence[UUID]) -> list[Proposal]:
    """An undated one is recorded as of now, so it comes last."""
    now = datetime.now(UTC)
    return sorted(map(inbox.get, set(ids)), key=lambda x: (x.decided_at or now, x.created_at))


def _refusal(proposal: Proposal, why: str) -> Conflict:
    said = f"The proposal “{shortened(proposal.summary, 80)}” {why}. Nothing was changed."
    return Conflict(said, proposal_id=str(proposal.proposal_id))


class _Batch:
    """Proposals that are confirmed together, of which one may repeat or replace another."""

    def __init__(self, tx: Tx, actor: Actor, inbox: Inbox, ids: Sequence[UUID]) -> None:
        self.tx, self.actor, self.inbox = tx, actor, inbox
        self._waiting = set(ids)
        self._made: dict[UUID, UUID] = {}

    def confirm(self, proposal: Proposal) -> UUID:
        """The id of its decision."""
        key = proposal.proposal_id
        if key not in self._made:
            self._waiting.discard(key)
            self._made[key] = (
                proposal.decision_id or self._repeated(proposal) or self._new(proposal)
            )
        return self._made[key]

    def _decision_of(self, related: Related) -> UUID | None:
        if related.type == "decision":
            return related.id
        if related.id in self._waiting:
            return self.confirm(self.inbox.get(related.id))
        return self._made.get(related.id)

    def _repeated(self, proposal: Proposal) -> UUID | None:
        """A person may overrule a model that took it for a repeat, but not the same words."""
        same = proposal.repeats
        if same and wording.plain(same.summary) == wording.plain(proposal.summary):
            return self._decision_of(same)
        return None

    def _new(self, proposal: Proposal) -> UUID:
        if proposal.status == "dismissed":
            raise _refusal(proposal, "has been dismissed already; reopen it first")
        if proposal.skipped_because in ("superseded", "rejected"):
            raise _refusal(proposal, f"is {proposal.skipped_because}, as its sources say")
        tx, row = self.tx, self.inbox.rows[proposal.proposal_id]
        older = self._to_replace(proposal, is_asked="supersedes" in row.edits)
        fields = proposal.model_dump(include=_RECORDED)
        if proposal.decided_at and proposal.decided_at <= datetime.now(UTC):
            fields["decided_at"] = proposal.decided_at
        if older:
            fields |= {
                "scope": proposal.scope or older[0].scope,
                "tags": proposal.tags or older[0].tags,
            }
        new = NewDecision.model_validate(fields)
        # Recorded twice, a decision of a past day would have held twice on that day.
        if row.decision_id and self._is_as_undone(row.decision_id, new, older):
            decision = actions.restore(tx, self.actor, row.decision_id)
        else:
            decision = actions.record(tx, self.actor, new, imported=True)
        done = {decision.decision_id, *(each.decision_id for each in decision.replaces)}
        for old in {x.decision_id: x for x in older if x.decision_id not in done}.values():
            actions.put_in_place(Change.begin(tx, self.actor), decision, old)
        if proposal.source:
            origins.add(tx, decision.decision_id, proposal.source, row.turn_ids)
        proposal_rows.settle(tx, [proposal.proposal_id], "confirmed", decision.decision_id)
        return decision.decision_id

    def _to_replace(self, proposal: Proposal, *, is_asked: bool) -> list[Decision]:
        """An earlier proposal of this batch may have taken the place of what it replaces."""
        ids = [key for each in proposal.replaces if (key := self._decision_of(each))]
        now = filter(None, (decisions.successor(self.tx, self.actor.access, key) for key in ids))
        return [x for x in now if is_asked or not is_older(proposal.decided_at, x.decided_at)]

    def _is_as_undone(self, decision_id: UUID, new: NewDecision, older: list[Decision]) -> bool:
        undone = decisions.get(self.tx, self.actor.access, decision_id)
        given = {name: value for name, value in vars(new).items() if name in new.model_fields_set}
        given["scope"] = new.scope or "general"
        same = all(getattr(undone, name) == value for name, value in given.items())
        back = undone.superseded_by
        return same and (back in [x.decision_id for x in older] if back else not older)
