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
from whyledger.ledger import decision_log, decisions, links, project_ledger, statements
from whyledger.ledger.decisions import Decision, DecisionRef, Status
from whyledger.ledger.links import Link, State
from whyledger.ledger.project_ledger import Step
from whyledger.ledger.statements import Statement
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
class _Found:
    decision_id: UUID
    rests_on: UUID
    link: How
    unanswered: bool


def of(tx: Tx, access: Access, decision_id: UUID) -> list[Dependant]:
    """Those that must be answered first, and of each kind the recorded ones first."""
    project = _Project(tx, access)
    found = project.dependants(project.leading_to([decision_id]), with_unchanged=True)
    own = [each for each in found if each.rests_on == decision_id]
    return project.told(sorted(own, key=lambda each: not each.unanswered))


def unanswered(tx: Tx, access: Access, after: Collection[UUID] | None = None) -> list[Dependant]:
    """In the project, or `after` a change of these. One may be listed for two changes."""
    project = _Project(tx, access)
    roots = project.states.keys() if after is None else project.leading_to(after)
    return project.told(each for each in project.dependants(roots) if each.unanswered)


class _Project:
    """One reading of a project. The texts are read only if something is to be suggested."""

    def __init__(self, tx: Tx, access: Access) -> None:
        self.tx, self.access = tx, access
        # Decisions are never deleted, so reading them second finds all that a link names.
        self.links_of: defaultdict[UUID, list[Link]] = defaultdict(list)
        for link in links.in_project(tx, access):
            self.links_of[link.decision_id].append(link)
        self.states = links.states_of(tx, access)

    def leading_to(self, ids: Collection[UUID]) -> set[UUID]:
        return {x for x in self.states if any(y.decision_id in ids for y in self._chain(x))}

    def dependants(self, roots: Collection[UUID], *, with_unchanged: bool = False) -> list[_Found]:
        found = list(self._recorded(roots))
        for root in sorted((self.states[each] for each in roots), key=lambda each: each.number):
            if with_unchanged or root.status != "active" or root.summary_version > 1:
                found += self._suggested(root, with_unchanged)
        return found

    def told(self, found: Iterable[_Found]) -> list[Dependant]:
        """A decision is asked about once for a whole line of changes."""
        once: dict[tuple[UUID, UUID], _Found] = {}
        suggested = Counter[UUID]()
        for each in found:
            key = each.decision_id, self._chain(each.rests_on)[-1].decision_id
            if key not in once:
                suggested[each.rests_on] += each.link == "suggested"
                if each.link == "recorded" or suggested[each.rests_on] <= MOST_SUGGESTED:
                    once[key] = each
        ids = {x for each in once.values() for x in (each.decision_id, each.rests_on)}
        known = {x.decision_id: x for x in decisions.by_ids(self.tx, self.access, ids)}
        return [
            Dependant(
                **vars(known[each.decision_id]),
                link=each.link,
                rests_on=Ground(
                    **vars(known[each.rests_on]),
                    successors=[x.decision_id for x in self._chain(each.rests_on)[1:]],
                ),
                unanswered=each.unanswered,
                changed_in=max(
                    x.changed_in
                    for x in (self.states[each.decision_id], *self._chain(each.rests_on))
                ),
            )
            for each in once.values()
        ]

    def _recorded(self, roots: Collection[UUID]) -> Iterator[_Found]:
        for decision_id in sorted(self.links_of, key=lambda each: self.states[each].number):
            own = self.states[decision_id]
            for link in self.links_of[decision_id] if own.status == "active" else ():
                if link.is_recorded and any(each in roots for each in link.rested_on):
                    later = self._chain(link.other_id)
                    if own not in later:
                        is_open = later[-1].mark not in link.seen
                        yield _Found(decision_id, link.target(self.states), "recorded", is_open)

    def _suggested(self, root: State, with_unchanged: bool) -> Iterator[_Found]:
        later = self._chain(root.decision_id)
        line = {each.decision_id for each in later}
        beneath = {x for each in line for link in self._recorded_by(each) for x in link.rested_on}
        candidates = (
            (other, has_changed)
            for other, has_changed in self._naming(root, later, with_unchanged)
            if other not in line and other not in beneath
            if not any(line.intersection(link.rested_on) for link in self._recorded_by(other))
        )
        for other, has_changed in islice(candidates, _CONSIDERED):
            kept = [link for link in self.links_of.get(other, ()) if link.other_id in line]
            is_open = has_changed and not any(later[-1].mark in link.seen for link in kept)
            # One that was kept rests on what it was kept under.
            under = [x.target(self.states) for x in kept if x.seen] or [root.decision_id]
            target = max(
                under, key=lambda x: (self.states[x].status == "active", self.states[x].number)
            )
            yield _Found(other, target, "suggested", is_open)

    def _naming(
        self, root: State, later: list[State], with_unchanged: bool
    ) -> Iterator[tuple[UUID, bool]]:
        """Those that name what a wording of it named, and whether that wording has gone since."""
        now, times = self._statements[root.decision_id], self._backgrounds
        standing = [self._statements[x.decision_id].summary for x in later if x.status == "active"]
        after = standing + [self._statements[x.decision_id].summary for x in later[1:2]]
        # Nothing came to rest on an undone decision before it was recorded.
        begun = times[root.decision_id].decided_at if root.status == "undone" else None
        for summary, until in self._past_wordings(now):
            for other in self._mentions.of(replace(now, summary=summary), after):
                made = times[other.decision_id].decided_at
                if other.decision_id in self.states and (begun or made) <= made <= until:
                    yield other.decision_id, True
        if with_unchanged and root.status == "active":
            for other in self._mentions.of(now, []):
                if other.decision_id in self.states:
                    yield other.decision_id, False

    def _past_wordings(self, now: Statement) -> Iterator[tuple[str, datetime]]:
        ended_at = self._backgrounds[now.decision_id].ended_at
        if ended_at and now.status != "active":
            yield now.summary, ended_at
        for before, after in pairwise(self._wordings.get(now.decision_id, ())):
            if before.summary not in (after.summary, now.summary):
                yield before.summary, after.effective_at

    def _recorded_by(self, decision_id: UUID) -> list[Link]:
        return [link for link in self.links_of.get(decision_id, ()) if link.is_recorded]

    def _chain(self, decision_id: UUID) -> list[State]:
        return links.chain(self.states, decision_id)

    @cached_property
    def _statements(self) -> dict[UUID, Statement]:
        return {each.decision_id: each for each in statements.in_project(self.tx, self.access)}

    @cached_property
    def _backgrounds(self) -> dict[UUID, statements.Background]:
        return statements.backgrounds(self.tx, self.access)

    @cached_property
    def _mentions(self) -> Mentions:
        known = self._backgrounds
        return Mentions((x for x in self._statements.values() if x.decision_id in known), known)

    @cached_property
    def _wordings(self) -> dict[UUID, list[Step]]:
        reworded = [key for key, state in self.states.items() if state.summary_version > 1]
        found = defaultdict(list)
        for step in decision_log.wordings(project_ledger.steps_of(self.tx, self.access, reworded)):
            found[step.subject_id].append(step)
        return found
