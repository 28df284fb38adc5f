"""Linking a decision to those that it rests on, and keeping it when they change or resemble it."""

from collections.abc import Collection, Iterable
from uuid import UUID

from pydantic import Field

from whyledger import references
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Conflict, Invalid, NotFound
from whyledger.ledger import decisions, links, statements
from whyledger.ledger.decisions import Decision
from whyledger.ledger.links import Link, States
from whyledger.ledger.statements import Recorded
from whyledger.limits import Text
from whyledger.projects.access import Access

MOST_LINKS = 50


class Keep(DeferredModel):
    decision_ids: list[UUID] = Field(
        min_length=1, max_length=MOST_LINKS, description="Those that changed, or resemble it."
    )
    reasoning: Text | None = Field(None, description="Why it still holds.")
    changed_in: int | None = Field(
        None, description="The highest that the caller saw. If one has changed again since: 409."
    )


def named(tx: Tx, access: Access, field: str, ids: Collection[UUID]) -> list[Decision]:
    """The decisions that a field of a request names, which must all be this project's."""
    found = decisions.by_ids(tx, access, ids) if ids else []
    for missing in set(ids) - {each.decision_id for each in found}:
        try:
            other = decisions.get(tx, decisions.access_to(tx, access.user_id, missing), missing)
        except NotFound:
            raise Invalid(f"{field}: this project has no decision {missing}.") from None
        raise Invalid(f"{field}: {other.ref} ({missing}) belongs to another project.")
    return found


def for_new(
    tx: Tx,
    access: Access,
    decision_id: UUID,
    by_hand: Collection[UUID],
    reasoning: str | None,
    replaced: Decision | None,
) -> list[Link]:
    """The links of a decision about to be recorded. Nothing rests on it yet, so none is a cycle."""
    own = replaced.decision_id if replaced else decision_id
    return _added(tx, access, decision_id, own, {}, by_hand, _references(reasoning))


def relink(
    tx: Tx, access: Access, old: Decision, by_hand: Collection[UUID] | None, reasoning: str | None
) -> None:
    """For an amendment. A reference that was in the reason before stays as it was taken then."""
    decision_id, every = old.decision_id, links.resting_in(tx, access)
    own = {each.other_id: each for each in links.of(tx, access, decision_id)}
    states = statements.in_project(tx, access).by_id
    before, after = _references(old.reasoning), _references(reasoning)
    new_by_hand = set(by_hand or ()) - set(old.depends_on)
    for link in own.values():
        was_recorded, is_wanted = link.is_recorded, link.target(states) in (by_hand or ())
        link.in_reason &= states[link.other_id].number in after
        if by_hand is not None and was_recorded:
            link.by_hand = is_wanted and (link.by_hand or not link.in_reason)
    added = _added(tx, access, decision_id, decision_id, own, new_by_hand, after - before)
    for link in added:
        if way := links.path(every, link.other_id, decision_id):
            refs = {x.decision_id: x.ref for x in decisions.by_ids(tx, access, way)}
            raise Invalid(
                f"That would be a cycle: {old.ref} would rest on "
                f"{', which rests on '.join(refs[each] for each in way)}."
            )
    links.save(tx, access, (own | {each.other_id: each for each in added}).values())


def keep(tx: Tx, access: Access, decision: Decision, answer: Keep) -> bool:
    """Note that it holds beside the others as they are now. False if that was known."""
    decision_id = decision.decision_id
    others = named(tx, access, "decision_ids", answer.decision_ids)
    if decision_id in answer.decision_ids:
        raise Invalid(
            f"decision_ids: name those that changed or resemble {decision.ref}, not itself."
        )
    every, states = links.resting_in(tx, access), statements.in_project(tx, access).by_id
    own = {each.other_id: each for each in links.of(tx, access, decision_id)}
    before = {other_id: link.model_copy(deep=True) for other_id, link in own.items()}
    for other in others:
        later = links.chain(states, other.decision_id)
        last = max(states[decision_id], *later, key=lambda each: each.changed_in)
        if answer.changed_in is not None and last.changed_in > answer.changed_in:
            raise Conflict(f"D-{last.number} has changed since you saw it.", code="changed_again")
        link = own.setdefault(other.decision_id, Link.between(decision_id, other.decision_id))
        if other.status == "active":
            _add(link.kept_both, links.wordings(states[decision_id], later[0]))
        # Naming a successor answers for what it replaced too.
        for link in own.values():
            if later[0] in links.chain(states, link.other_id):
                _accept(link, states, every)
    changed = [link for other_id, link in own.items() if link != before.get(other_id)]
    links.save(tx, access, changed)
    return bool(changed)


def _accept(link: Link, states: States, every: Iterable[Link]) -> None:
    """It now rests on the successor, unless that rests on it."""
    now = links.chain(states, link.other_id)[-1]
    _add(link.seen, links.mark(now))
    if now.status == "active" and not links.path(every, now.decision_id, link.decision_id):
        if now.decision_id in link.rested_on:
            link.rested_on.remove(now.decision_id)
        link.rested_on.append(now.decision_id)


def _added(
    tx: Tx,
    access: Access,
    decision_id: UUID,
    itself: UUID,
    own: dict[UUID, Link],
    by_hand: Collection[UUID],
    numbers: Collection[int],
) -> list[Link]:
    """A reason may name `itself` and what that replaced, which is history and no link."""
    if not by_hand and not numbers:
        return []
    given, cited = named(tx, access, "depends_on", by_hand), _cited(tx, access, numbers)
    states = statements.in_project(tx, access).by_id
    added: dict[UUID, Link] = {}
    for other in given + cited:
        other_id, later = other.decision_id, links.chain(states, other.decision_id)
        if fault := _fault(other, later, itself):
            if other in given:
                raise Invalid(f"depends_on: {fault}.")
            continue
        link = added[other_id] = own.setdefault(other_id, Link.between(decision_id, other_id))
        link.by_hand |= other in given
        link.in_reason |= other in cited
        link.rested_on = [other_id]
        _add(link.seen, links.mark(later[-1]))
    return sorted(added.values(), key=lambda link: states[link.other_id].number)


def _fault(other: Decision, later: list[Recorded], itself: UUID) -> str | None:
    if other.status == "erased":
        return f"{other.ref} was erased"
    if any(each.decision_id == itself for each in later):
        return f"that would be a cycle, since {other.ref} is this decision or one that it replaces"
    return None


def _cited(tx: Tx, access: Access, numbers: Collection[int]) -> list[Decision]:
    found = decisions.by_numbers(tx, access, numbers) if numbers else []
    for number in sorted(set(numbers) - {references.number_in(each.ref) for each in found}):
        raise Invalid(
            f"The reason names D-{number}, and this project has no such decision. "
            f"If it means something else, write it as D{number}."
        )
    return found


def _references(reasoning: str | None) -> set[int]:
    return set(references.numbers("D", reasoning or ""))


def _add(marks: list[str], mark: str) -> None:
    if mark not in marks:
        marks.append(mark)
