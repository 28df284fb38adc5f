"""A session's intent and plan, as a pure fold of its entries."""

from collections.abc import Iterable
from functools import reduce
from typing import Literal

from pydantic import ConfigDict

from whyledger.deferred import DeferredModel
from whyledger.ledger.entries import Checkpoint, Entry, Planned, StepMoved, StepStatus


class Step(DeferredModel):
    model_config = ConfigDict(frozen=True)

    id: int
    description: str
    status: StepStatus = "pending"
    outcome_summary: str | None = None


class Plan(DeferredModel):
    model_config = ConfigDict(frozen=True)

    status: Literal["in_progress", "completed"]
    current_step: int | None
    steps: tuple[Step, ...]


class State(DeferredModel):
    """The fold up to `sequence_num`, which is also what a snapshot stores."""

    model_config = ConfigDict(frozen=True)

    sequence_num: int = 0
    intent: str | None = None
    plan: Plan | None = None
    turn_count: int = 0
    last_checkpoint_seq: int = 0


def fold(entries: Iterable[Entry], start: State | None = None) -> State:
    return reduce(apply, entries, start or State())


def apply(state: State, entry: Entry) -> State:
    changes: dict[str, object] = {"sequence_num": entry.sequence_num}
    match entry.payload:
        case Planned(intent=intent, steps=descriptions):
            changes["intent"] = intent or state.intent
            if descriptions:
                # Ids go on from the last plan, so a late result cannot land on a new plan's step.
                first = state.plan.steps[-1].id + 1 if state.plan else 1
                steps = [Step(id=n, description=text) for n, text in enumerate(descriptions, first)]
                changes["plan"] = _advanced(steps)
        case StepMoved() as moved if state.plan:
            changes["plan"] = _advanced([_stepped(step, moved) for step in state.plan.steps])
        case Checkpoint(turn_count=turn_count):
            changes |= {"turn_count": turn_count, "last_checkpoint_seq": entry.sequence_num}
    return state.model_copy(update=changes)


def _stepped(step: Step, moved: StepMoved) -> Step:
    if step.id != moved.step_id:
        return step
    outcome = moved.outcome_summary or step.outcome_summary
    return step.model_copy(update={"status": moved.status, "outcome_summary": outcome})


def _advanced(steps: list[Step]) -> Plan:
    """The plan whose current step is the first unfinished one."""
    for index, step in enumerate(steps):
        if step.status not in ("completed", "skipped"):
            if step.status == "pending":
                steps[index] = step.model_copy(update={"status": "in_progress"})
            return Plan(status="in_progress", current_step=step.id, steps=tuple(steps))
    return Plan(status="completed", current_step=None, steps=tuple(steps))
