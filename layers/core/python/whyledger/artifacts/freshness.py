"""How an artifact lags behind the ledger. It is derived from what it rests on, never stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import basis, citations, listed_questions, seen
from whyledger.artifacts.basis import DecisionState, Tie, VersionTie
from whyledger.artifacts.coverage import covers
from whyledger.artifacts.kinds import KINDS
from whyledger.artifacts.seen import Seen
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.ledger import decision_log, decisions, project_ledger, questions
from whyledger.ledger.decisions import DecisionRef, Status
from whyledger.ledger.project_ledger import Step
from whyledger.ledger.questions import QuestionState
from whyledger.projects.access import Access


class Stale(DecisionRef):
    status: Status = Field(description="`active` if its wording was amended.")
    version: int = Field(description="The decision's.")
    changed_in: int = Field(description="Rises when it, or what replaced it, changes again.")
    sections: list[str] = Field(description="Empty when no passage could be tied to it.")
    item_ids: list[str]


class Amended(DecisionRef):
    what: Literal["reason", "scope", "record"] = Field(
        "reason", description="`record` is any other change that a decision log tells of."
    )


class CountedLag(DeferredModel):
    """How an artifact's current version lags behind the decisions."""

    stale: list[Stale] = Field([], description="Changed decisions that this version rests on.")
    newer_count: int = Field(0, description="How many decisions its `newer` lists.")
    amended: list[Amended] = Field([], description="Changes that block nothing.")
    uncovered: list[DecisionRef] = Field([], description="Stated, and no longer within its tags.")
    answered: list[QuestionState] = Field(
        [], description="Questions that it lists, and that were answered or reopened since."
    )
    forgotten: list[str] = Field(
        [], description="Sources whose cited words were forgotten or edited out. They block."
    )


class Lag(CountedLag):
    newer: list[DecisionRef] = Field(
        [], description="Made, restored or tagged for it since, and neither cited nor kept."
    )

    @property
    def every(self) -> list[DecisionRef]:
        return [*self.stale, *self.newer, *self.amended, *self.uncovered]

    @property
    def is_behind(self) -> bool:
        return bool(self.every or self.answered or self.forgotten)


class _Found(NamedTuple):
    lag: CountedLag
    newer: set[int]


class _ChangedTie(VersionTie):
    number: int


def counted(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, CountedLag]:
    """For lists: an old document of a large project has thousands of newer decisions."""
    return defaultdict(CountedLag, {row.artifact_id: x.lag for row, x in _each(tx, artifacts)})


def behind(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, Lag]:
    lags = {
        row.artifact_id: Lag(**vars(found.lag), newer=decisions.refs(tx, row.access, found.newer))
        for row, found in _each(tx, artifacts)
    }
    return defaultdict(Lag, lags)


def _each(tx: Tx, artifacts: Iterable[ArtifactRow]) -> Iterator[tuple[ArtifactRow, _Found]]:
    """For each artifact that has a text and has not been rejected. An update tells of its day."""
    by_project: defaultdict[UUID, list[ArtifactRow]] = defaultdict(list)
    for each in artifacts:
        if each.version and each.status != "rejected" and each.artifact_type != "status_update":
            by_project[each.project_id].append(each)
    for rows in by_project.values():
        access, known = rows[0].access, seen.of_current(tx, rows)
        answered, gone = _answered(tx, access, rows, known), citations.gone(tx, rows)
        for row, found in zip(rows, _of_decisions(tx, access, rows, known), strict=True):
            found.lag.answered = answered.get(row.artifact_id, [])
            found.lag.forgotten, found.lag.newer_count = gone[row.artifact_id], len(found.newer)
            yield row, found


def _answered(
    tx: Tx, access: Access, rows: Sequence[ArtifactRow], known: Mapping[UUID, Seen]
) -> dict[UUID, list[QuestionState]]:
    asked = questions.wordings(tx, access)
    listed = {
        row.artifact_id: listed_questions.changed(tx, row, known[row.artifact_id], asked)
        for row in rows
        if not KINDS[row.artifact_type].by_code
    }
    ids = {each.question_id for some in listed.values() for each in some}
    full = {x.question_id: x for x in questions.by_ids(tx, access, ids)} if ids else {}
    return {
        key: [full[x.question_id] for x in some if x.question_id in full]
        for key, some in listed.items()
    }


def _of_decisions(
    tx: Tx, access: Access, rows: Sequence[ArtifactRow], known: Mapping[UUID, Seen]
) -> Iterator[_Found]:
    """A decision that is only newer is never read: sets of numbers tell that."""
    groups = basis.groups(tx, access)
    covered = {tags: basis.covered(groups, tags) for tags in {tuple(x.tags) for x in rows}}
    dropped = (known[x.artifact_id].in_force - covered[tuple(x.tags)] for x in rows if x.tags)
    ties = _changed_ties(tx, list(known), set().union(*dropped))
    if any(row.artifact_type == "decision_log" for row in rows):
        states = basis.states(tx, access)
    else:
        wanted = set().union(*ties.values(), *(each.ended for each in known.values()))
        states = basis.numbered(tx, access, wanted)
    today = {each.number: each for each in states}
    amended = {
        tie.decision_id
        for each in ties.values()
        for number, tie in each.items()
        if tie.cited and tie.decision_version != today[number].version
    }
    steps: defaultdict[UUID, list[Step]] = defaultdict(list)
    for step in project_ledger.steps_of(tx, access, amended) if amended else []:
        steps[step.subject_id].append(step)
    for row in rows:
        then, own = known[row.artifact_id], ties[row.artifact_id]
        if row.artifact_type == "decision_log":
            compared = set(today)
        else:
            compared = {*own, *(x for x in then.ended if not then.has(x, today[x].change_num))}
        found = _Found(CountedLag(), covered[tuple(row.tags)] - then.in_force - compared)
        for each in (today[number] for number in sorted(compared)):
            _compare(found, row, then, each, own.get(each.number), steps[each.decision_id])
        yield found


def _changed_ties(
    tx: Tx, artifact_ids: list[UUID], uncovered: set[int]
) -> defaultdict[UUID, dict[int, Tie]]:
    """Only the ties in which something may have changed, by artifact and decision number."""
    found: defaultdict[UUID, dict[int, Tie]] = defaultdict(dict)
    for tie in tx.all(
        _ChangedTie,
        f"""SELECT b.*, d.number FROM artifacts a
                JOIN artifact_seen s USING (artifact_id, version)
                JOIN artifact_basis b USING (artifact_id, version)
                JOIN {decisions.STATES} d USING (decision_id)
            WHERE artifact_id = ANY(%s) AND (
                d.status <> 'active' OR d.wording_version > b.decision_version
                OR d.summary_version <> b.summary_version
                OR b.sections <> '{{}}' AND (a.artifact_type = 'decision_log'
                    OR d.number = ANY(%s::int[]) OR d.number <> ALL(s.in_force)))""",
        (artifact_ids, list(uncovered)),
    ):
        found[tie.artifact_id][tie.number] = tie
    return found


def _compare(
    found: _Found,
    row: ArtifactRow,
    then: Seen,
    decision: DecisionState,
    tie: Tie | None,
    steps: Sequence[Step],
) -> None:
    """Add the decision to the one list of the lag that it belongs in, if any."""
    lag, number, is_active = found.lag, decision.number, decision.status == "active"
    is_covered, is_stated = covers(row.tags, decision), bool(tie and tie.sections)
    has_changed = not then.has(number, decision.change_num)
    if tie and tie.holds(row.tags, decision) and tie.is_stale(decision):
        state = decision.model_dump(include={"status", "version", "changed_in"})
        where = {"sections": tie.sections, "item_ids": tie.item_ids}
        lag.stale.append(Stale(**decision.named, **state, **where))
    elif is_active and is_stated and not is_covered and number in then.in_force:
        lag.uncovered.append(DecisionRef(**decision.named))
    elif is_active and not is_stated:
        if (is_covered or number in then.ended) and number not in then.in_force:
            found.newer.add(number)
    elif row.artifact_type == "decision_log":
        was_told = number in then.in_force or number in then.ended
        is_told = is_covered and decision.status not in ("undone", "erased")
        if (was_told or is_told) and (
            has_changed or (was_told != is_told and number not in then.kept)
        ):
            lag.amended.append(Amended(**decision.named, what="record"))
    elif tie and is_active:
        if tie.cited and (what := _amended_part(tie, decision_log.wordings(steps))):
            lag.amended.append(Amended(**decision.named, what=what))
    elif decision.status == "retracted" and number in then.ended and has_changed:
        lag.amended.append(Amended(**decision.named, what="reason"))


def _amended_part(tie: Tie, versions: Sequence[Step]) -> Literal["reason", "scope"] | None:
    """Tags, links and outcomes are in no document's text."""
    if not versions:
        return None
    then, now = versions[max(tie.decision_version, tie.kept_version or 0) - 1], versions[-1]
    if then.scope != now.scope:
        return "scope"
    return "reason" if then.reasoning != now.reasoning else None


def stale(tx: Tx, artifact: ArtifactRow) -> list[Stale]:
    return counted(tx, [artifact])[artifact.artifact_id].stale
