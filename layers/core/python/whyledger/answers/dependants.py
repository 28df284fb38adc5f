"""The decisions that rest on another, and those of them that the PM must look at after a change."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import islice, pairwise
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.answers.mentions import Mentions
from whyledger.db.database import Tx
from whyledger.db.paging import Page, Window, page_of
from whyledger.ledger import decision_log, decisions, links, project_ledger, statements
from whyledger.ledger.decisions import Decision, DecisionRef, Status
from whyledger.ledger.links import Link
from whyledger.ledger.project_ledger import Step
from whyledger.ledger.statements import Recorded
from whyledger.projects.access import Access

MOST_SUGGESTED = 5
"""For one decision at a time. An answer makes room for the next, of the best fifteen."""
_CONSIDERED = 15

How = Literal["recorded", "suggested"]


class Ground(DecisionRef):
    status: Status = Field(description="`active` if it stands, or was only reworded.")
    successors: list[UUID] = Field(description="Each that took its place, in order.")


class Dependant(Decision):
    link: How
    rests_on: Ground
    unanswered: bool = Field(description="That one has changed, and this was not kept since.")
    changed_in: int = Field(description="Rises when any of them changes again. `keep` takes it.")


@dataclass(frozen=True)
class Resting:
    decision: Recorded
    rests_on: Recorded
    link: How
    unanswered: bool


def of(tx: Tx, access: Access, decision_id: UUID) -> list[Dependant]:
    """Those that must be answered first, and of each kind the recorded ones first."""
    project = _Project(tx, access)
    found = project.dependants(project.leading_to([decision_id]), with_unchanged=True)
    own = [each for each in found if each.rests_on.decision_id == decision_id]
    return project.told(project.once(sorted(own, key=lambda each: not each.unanswered)))


def unanswered(tx: Tx, access: Access, after: Collection[UUID] | None = None) -> list[Dependant]:
    """In the project, or `after` a change of these. One may be listed for two changes."""
    project = _Project(tx, access)
    return project.told(project.unanswered(None if after is None else project.leading_to(after)))


def in_brief(tx: Tx, access: Access) -> Iterator[Resting]:
    """The unanswered ones, found as they are wanted, without their decisions in full."""
    return _Project(tx, access).unanswered()


def page_in(
    tx: Tx, access: Access, window: Window, after: UUID | None = None, only: UUID | None = None
) -> Page[Dependant]:
    project = _Project(tx, access)
    every = project.unanswered(project.leading_to([after]) if after else None)
    found = page_of((x for x in every if only in (None, x.decision.decision_id)), window)
    return Page(items=project.told(found.items), next=found.next)


class _Project:
    """One reading of a project. Its words are indexed only if something is to be suggested."""

    def __init__(self, tx: Tx, access: Access) -> None:
        self.tx, self.access = tx, access
        # Decisions are never deleted, so reading them second finds all that a link names.
        self.links_of: defaultdict[UUID, list[Link]] = defaultdict(list)
        for link in links.resting_in(tx, access):
            self.links_of[link.decision_id].append(link)
        self.every = statements.in_project(tx, access)
        self.states = self.every.by_id

    def leading_to(self, ids: Collection[UUID]) -> set[UUID]:
        replaced = self.every.index(_successor)
        found = {each for each in ids if each in self.states}
        for later in (reached := list(found)):
            earlier = {each.decision_id for each in replaced[later]} - found
            found |= earlier
            reached += earlier
        return found

    def unanswered(self, roots: Collection[UUID] | None = None) -> Iterator[Resting]:
        return self.once(each for each in self.dependants(roots) if each.unanswered)

    def dependants(
        self, roots: Collection[UUID] | None, *, with_unchanged: bool = False
    ) -> Iterator[Resting]:
        """Of these, or of all."""
        yield from self._recorded(self.states if roots is None else roots)
        wanted = (
            self.every
            if roots is None
            else sorted(map(self.states.__getitem__, roots), key=_number)
        )
        for root in wanted:
            if with_unchanged or root.status != "active" or root.summary_version > 1:
                yield from self._suggested(root, with_unchanged)

    def once(self, found: Iterable[Resting]) -> Iterator[Resting]:
        """A decision is asked about once for a whole line of changes."""
        asked: set[tuple[Recorded, Recorded]] = set()
        suggested = Counter[Recorded]()
        for each in found:
            key = each.decision, self._chain(each.rests_on.decision_id)[-1]
            if key not in asked:
                suggested[each.rests_on] += each.link == "suggested"
                if each.link == "recorded" or suggested[each.rests_on] <= MOST_SUGGESTED:
                    asked.add(key)
                    yield each

    def told(self, found: Iterable[Resting]) -> list[Dependant]:
        lines = [(each, self._chain(each.rests_on.decision_id)) for each in found]
        ids = {each.decision.decision_id for each, _ in lines}
        known = {x.decision_id: x for x in decisions.by_ids(self.tx, self.access, ids)}
        return [
            Dependant(
                **vars(known[each.decision.decision_id]),
                link=each.link,
                rests_on=Ground(
                    **vars(ground), ref=ground.ref, successors=[x.decision_id for x in later]
                ),
                unanswered=each.unanswered,
                changed_in=max(x.changed_in for x in (each.decision, ground, *later)),
            )
            for each, (ground, *later) in lines
        ]

    def _recorded(self, roots: Collection[UUID]) -> Iterator[Resting]:
        for own in sorted(map(self.states.__getitem__, self.links_of), key=_number):
            for link in self._recorded_by(own.decision_id) if own.status == "active" else ():
                if any(each in roots for each in link.rested_on):
                    later = self._chain(link.other_id)
                    if own not in later:
                        is_open = links.mark(later[-1]) not in link.seen
                        yield Resting(
                            own, self.states[link.target(self.states)], "recorded", is_open
                        )

    def _suggested(self, root: Recorded, with_unchanged: bool) -> Iterator[Resting]:
        later = self._chain(root.decision_id)
        line = {each.decision_id for each in later}
        beneath = {x for each in line for link in self._recorded_by(each) for x in link.rested_on}
        candidates = (
            (other, has_changed)
            for other, has_changed in self._naming(root, later, with_unchanged)
            if (key := other.decision_id) not in line and key not in beneath
            if not any(line.intersection(link.rested_on) for link in self._recorded_by(key))
        )
        for other, has_changed in islice(candidates, _CONSIDERED):
            kept = [x for x in self.links_of.get(other.decision_id, ()) if x.other_id in line]
            is_open = has_changed and not any(links.mark(later[-1]) in x.seen for x in kept)
            # One that was kept rests on what it was kept under.
            under = [self.states[x.target(self.states)] for x in kept if x.seen] or [root]
            target = max(under, key=lambda each: (each.status == "active", each.number))
            yield Resting(other, target, "suggested", is_open)

    def _naming(
        self, root: Recorded, later: list[Recorded], with_unchanged: bool
    ) -> Iterator[tuple[Recorded, bool]]:
        """Those that name what a wording of it named, and whether that wording has gone since."""
        after = [x.summary for x in later if x.status == "active"] + [x.summary for x in later[1:2]]
        # Nothing came to rest on an undone decision before it was recorded.
        first = root.number if root.status == "undone" else 0
        for wording, until in self._past_wordings(root):
            for other in self._mentions.of(wording, after):
                if other.number > first and other.decided_at <= until:
                    yield other, True
        if with_unchanged and root.status == "active":
            for other in self._mentions.of(root, []):
                yield other, False

    def _past_wordings(self, now: Recorded) -> Iterator[tuple[Recorded, datetime]]:
        if now.ended_at and now.status != "active":
            yield now, now.ended_at
        for before, after in pairwise(
            self._wordings[now.decision_id] if now.summary_version > 1 else ()
        ):
            if before.summary not in (after.summary, now.summary):
                yield replace(now, summary=before.summary), after.effective_at

    def _recorded_by(self, decision_id: UUID) -> list[Link]:
        return [link for link in self.links_of.get(decision_id, ()) if link.is_recorded]

    def _chain(self, decision_id: UUID) -> list[Recorded]:
        return links.chain(self.states, decision_id)

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.every)

    @cached_property
    def _wordings(self) -> dict[UUID, list[Step]]:
        reworded = [key for key, state in self.states.items() if state.summary_version > 1]
        found = defaultdict(list)
        for step in decision_log.wordings(project_ledger.steps_of(self.tx, self.access, reworded)):
            found[step.subject_id].append(step)
        return found


def _successor(of: Recorded) -> list[UUID | None]:
    return [of.superseded_by]


def _number(of: Recorded) -> int:
    return of.number
