"""What code adds once the model has answered: one receipt, the writers' start, and one question.

It waits until then so that the order of the model's calls does not matter.
"""

from dataclasses import replace

from pydantic import ValidationError

from whyledger.agents.orchestrator import child_tasks, decision_replies
from whyledger.agents.orchestrator.decision_replies import Recorded
from whyledger.agents.orchestrator.options import Draft, Revise, Several
from whyledger.agents.orchestrator.refusals import REFUSALS, explain
from whyledger.agents.orchestrator.replies import Reply, controls, joined, question, quoting, saying
from whyledger.agents.orchestrator.tools.toolbox import NO, Proposed, Toolbox, Writing
from whyledger.ledger import decisions
from whyledger.ledger.choices import Offer
from whyledger.ledger.parts import phrase


class Closing(Toolbox):
    def reply(self) -> Reply:
        receipts = self.receipts
        receipt = self.in_a_step(self._receipt)
        changes, writings = list(receipts.changes.values()), list(receipts.writings.values())
        if not changes:
            for each in writings:
                self._start(each)
        asked = _to_confirm(changes, writings) if changes else Reply()
        return receipt + asked + _to_record(list(receipts.unconfirmed.values())) + receipts.shown

    def _receipt(self) -> Reply:
        """Each decision as it now reads, since a later call may have added its reason."""
        turn, recorded = self.turn, self.receipts.recorded
        new = [each.decision.decision_id for each in recorded]
        reasoned = [x.decision_id for x in self.receipts.reasoned if x.decision_id not in new]
        if not new + reasoned:
            return Reply()
        now = {x.decision_id: x for x in decisions.by_ids(turn.tx, turn.access, new + reasoned)}
        recorded = [Recorded(now[each.decision.decision_id], each.effects) for each in recorded]
        return decision_replies.receipt(turn, recorded, [now[x] for x in reasoned], with_undo=True)

    def _start(self, writing: Writing) -> None:
        if writing.must_ask:
            self.ask(writing.asked, writing.offer)
            return
        action = writing.offer.action

        def start() -> str:
            if isinstance(action, Revise):
                return self.wrote(child_tasks.revise(self.turn, action))
            assert isinstance(action, Draft)
            return self.wrote(child_tasks.draft_if_tagged(self.turn, action))

        try:
            self.in_a_step(start)
        except (*REFUSALS, ValidationError) as refusal:
            self.offered(quoting("The writer was not started. {}", explain(refusal)))


def _to_confirm(changes: list[Proposed], writings: list[Writing]) -> Reply:
    """One button makes the changes and then starts the writers, who so never see the old state."""
    confirm = str(changes[0].offer.label) if len(changes) == 1 else "Make these changes"
    asked = joined(each.asked for each in changes)
    if not writings:
        return question(asked, _all_of(confirm, changes), NO)
    asked += joined(each.afterwards for each in writings)
    then = writings[0].doing if len(writings) == 1 else phrase("update the documents")
    both = replace(_all_of("", [*changes, *writings]), label=phrase("{} and {}", confirm, then))
    return question(asked, both, _all_of(f"Only {confirm[0].lower()}{confirm[1:]}", changes), NO)


def _all_of(label: str, steps: list[Proposed]) -> Offer:
    if len(steps) == 1:
        return replace(steps[0].offer, label=label)
    action = Several.model_validate({"actions": [each.offer.action for each in steps]})
    return Offer(label, action, sources=frozenset().union(*(x.offer.sources for x in steps)))


def _to_record(unconfirmed: list[Proposed]) -> Reply:
    """What the model took for decided, though the message does not plainly say so."""
    if len(unconfirmed) == 1:
        (only,) = unconfirmed
        asked = saying(f"Record this {only.offer.label}?") + only.asked
        return question(asked, replace(only.offer, label="Yes, record it"), NO)
    items = [
        quoting("({}) {}", number, each.asked.said)
        + controls(replace(each.offer, label=f"Record {each.offer.label} ({number})"))
        for number, each in enumerate(unconfirmed, 1)
    ]
    return saying(
        "Not recorded, since your message does not plainly say it:" * bool(items)
    ) + joined(items)
