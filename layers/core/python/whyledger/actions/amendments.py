"""Amending a decision: its wording, reason, scope, tags, links, day to revisit or outcome."""

from typing import Any
from uuid import UUID

from pydantic import Field

from whyledger.actions import decision_links
from whyledger.actions import decision_steps as steps
from whyledger.actions.decision_links import MOST_LINKS
from whyledger.artifacts import basis
from whyledger.db.database import Tx
from whyledger.deferred import DeferredModel
from whyledger.errors import Invalid
from whyledger.ledger import decision_log, decisions
from whyledger.ledger.decisions import Decision
from whyledger.ledger.project_ledger import Actor, Change, NewStep
from whyledger.ledger.scopes import Scope
from whyledger.ledger.tags import Tags
from whyledger.limits import Summary, Text
from whyledger.moments import Day


class Amendment(DeferredModel):
    """What is left out stays as it is. A blank reason removes the reason."""

    summary: Summary | None = None
    reasoning: Text | None = None
    scope: Scope | None = None
    tags: Tags | None = None
    depends_on: list[UUID] | None = Field(
        None, max_length=MOST_LINKS, description="Those that its reason names stay linked."
    )
    revisit_on: Day | None = Field(None, description="Null removes it.")
    outcome: Text | None = Field(None, description="Null or blank removes it.")

    def given(self) -> dict[str, Any]:
        named = self.model_dump(include=set(Amendment.model_fields), exclude_unset=True)
        return {
            name: steps.reason(value) if name in ("reasoning", "outcome") else value
            for name, value in named.items()
            if value is not None or name in ("revisit_on", "outcome")
        }


_OPEN_AFTER_ENDING = {"scope", "tags", "revisit_on", "outcome"}


def amend(tx: Tx, actor: Actor, decision_id: UUID, amendment: Amendment) -> Decision:
    """A new summary makes what rests on it stale; nothing else does.

    One that is out of force keeps its wording and its links.
    """
    given = amendment.given()
    if not given:
        raise Invalid(f"Give at least one of: {', '.join(Amendment.model_fields)}.")
    change = Change.begin(tx, actor)
    old = steps.get(change, decision_id)
    if old.status == "erased" or given.keys() - _OPEN_AFTER_ENDING:
        steps.in_force(change, decision_id)
    new = old.model_copy(update=given)
    if given.keys() & {"reasoning", "depends_on"}:
        decision_links.relink(tx, actor.access, old, amendment.depends_on, new.reasoning)
        new.depends_on = steps.get(change, decision_id).depends_on
    changed = {name: value for name, value in new if value != getattr(old, name)}
    if old.revisit_due and given.get("outcome"):
        changed["outcome"] = new.outcome
    if not changed:
        return old
    step = change.log(
        NewStep(
            subject_id=decision_id,
            action="amended",
            entry_type="user_clarification",
            **new.model_dump(include={"summary", "reasoning", "scope"}),
            details=steps.details(changed),
        ),
        old.session_id,
    )
    # Going back to an earlier wording makes what was written under it fresh again.
    versions = decision_log.wordings(decision_log.steps(tx, change.access, decision_id))
    decisions.reword(change, step, [each.summary for each in versions].index(new.summary) + 1)
    if "tags" in changed:
        for artifact in basis.made_stale_by(tx, actor.access, decision_id):
            basis.keep_stale(tx, artifact, [decision_id])
    decisions.set_details(change, old, step)
    steps.show(change, old, "amended")
    if new.summary != old.summary:
        steps.report_stale(change, old, "was reworded")
    return steps.get(change, decision_id)
