"""How an artifact lags behind the ledger. It is derived from what it rests on, never stored."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal
from uuid import UUID

from pydantic import Field

from whyledger.artifacts import citations, listed_questions, seen
from whyledger.artifacts.basis import DecisionState, Tie, VersionTie, states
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


class Lag(DeferredModel):
    """How an artifact's current version lags behind the decisions."""

    stale: list[Stale] = Field([], description="Changed decisions that this version rests on.")
    newer: list[DecisionRef] = Field(
        [], description="Made, restored or tagged for it since, and neither cited nor kept."
    )
    amended: list[Amended] = Field([], description="Changes that block nothing.")
    uncovered: list[DecisionRef] = Field([], description="Stated, and no longer within its tags.")
    answered: list[QuestionState] = Field(
        [], description="Questions that it lists, and that were answered or reopened since."
    )
    forgotten: list[str] = Field(
        [], description="Sources whose cited words were forgotten or edited out. They block."
    )

    @property
    def every(self) -> list[DecisionRef]:
        return [*self.stale, *self.newer, *self.amended, *self.uncovered]

    @property
    def is_behind(self) -> bool:
        return bool(self.every or self.answered or self.forgotten)


def behind(tx: Tx, artifacts: Iterable[ArtifactRow]) -> defaultdict[UUID, Lag]:
    """For each artifact that has a text and has not been rejected. An update tells of its day."""
    by_project: defaultdict[UUID, list[ArtifactRow]] = defaultdict(list)
    for each in artifacts:
        if each.version and each.status != "rejected" and each.artifact_type != "status_update":
            by_project[each.project_id].append(each)
    found: defaultdict[UUID, Lag] = defaultdict(Lag)
    for rows in by_project.values():
        found |= _behind_in_project(tx, rows[0].access, rows)
        for artifact_id, refs in citations.gone(tx, rows).items():
            found[artifact_id].forgotten = refs
    return found


def _behind_in_project(tx: Tx, access: Access, rows: Sequence[ArtifactRow]) -> dict[UUID, Lag]:
    known, asked = seen.of_current(tx, rows), questions.all_in(tx, access)
    today = {each.decision_id: each for each in states(tx, access)}
    differing = {x.artifact_id: _differing(x, known[x.artifact_id], today.values()) for x in rows}
    ties: defaultdict[UUID, dict[UUID, Tie]] = defaultdict(dict)
    # Only the ties in which something may have changed are read.
    for tie in tx.all(
        VersionTie,
        f"""SELECT b.* FROM artifacts a JOIN artifact_basis b USING (artifact_id, version)
                JOIN {decisions.STATES} d USING (decision_id)
            WHERE artifact_id = ANY(%s) AND (
                d.status <> 'active' OR d.wording_version > b.decision_version
                OR d.summary_version <> b.summary_version OR decision_id = ANY(%s))""",
        (list(known), list(set().union(*differing.values()))),
    ):
        ties[tie.artifact_id][tie.decision_id] = tie
    amended = {
        key
        for each in ties.values()
        for key, tie in each.items()
        if tie.cited and tie.decision_version != today[key].version
    }
    steps: defaultdict[UUID, list[Step]] = defaultdict(list)
    for step in project_ledger.steps_of(tx, access, amended) if amended else []:
        steps[step.subject_id].append(step)
    found = {}
    for row in rows:
        lag, then, own = Lag(), known[row.artifact_id], ties[row.artifact_id]
        changed = (today[each] for each in differing[row.artifact_id] | own.keys())
        for each in sorted(changed, key=lambda x: x.number):
            _compare(lag, row, then, each, own.get(each.decision_id), steps[each.decision_id])
        if not KINDS[row.artifact_type].by_code:
            lag.answered = listed_questions.changed(tx, row, then, asked)
        found[row.artifact_id] = lag
    return found


def _differing(row: ArtifactRow, then: Seen, today: Iterable[DecisionState]) -> set[UUID]:
    """The decisions that it would cover otherwise today, or that have changed since."""
    is_log = row.artifact_type == "decision_log"
    return {
        each.decision_id
        for each in today
        if (each.status == "active" and covers(row.tags, each)) != (each.number in then.in_force)
        or is_log
        or (each.number in then.ended and not then.has(each.number, each.change_num))
    }


def _compare(
    lag: Lag,
    row: ArtifactRow,
    then: Seen,
    decision: DecisionState,
    tie: Tie | None,
    steps: Sequence[Step],
) -> None:
    """Add the decision to the one list of the lag that it belongs in, if any."""
    number, is_active = decision.number, decision.status == "active"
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
            lag.newer.append(DecisionRef(**decision.named))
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
    return behind(tx, [artifact])[artifact.artifact_id].stale
