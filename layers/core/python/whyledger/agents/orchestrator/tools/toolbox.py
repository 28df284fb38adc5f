"""What every tool shares: the turn, and the receipts that code adds to the model's reply."""

from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from uuid import UUID

from pydantic import ValidationError
from strands.types.tools import AgentTool

from whyledger import references
from whyledger.agents.orchestrator import question_replies
from whyledger.agents.orchestrator.decision_replies import Recorded
from whyledger.agents.orchestrator.options import Decline
from whyledger.agents.orchestrator.refusals import REFUSALS, explain
from whyledger.agents.orchestrator.replies import Reply, question, quoting, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why.grounds import Grounds
from whyledger.errors import ChildFailed, Conflict, Forbidden
from whyledger.ledger import decisions, queue
from whyledger.ledger.choices import Offer
from whyledger.ledger.decisions import Decision
from whyledger.ledger.parts import Text
from whyledger.ledger.questions import Question
from whyledger.models.prompt_text import quoted, unquoted

_WORDED = {
    "summary",
    "reasoning",
    "alternatives",
    "answer",
    "value",
    "title",
    "instructions",
    "question",
    "text",
}


NO = Offer("No, leave it", Decline())
Result = TypeVar("Result")


@dataclass(frozen=True)
class Proposed:
    """What waits for a button."""

    asked: Reply
    offer: Offer


@dataclass(frozen=True)
class Writing(Proposed):
    """A draft or a revision. It starts when the model has answered, or with a confirmed change."""

    doing: Text
    afterwards: Reply
    """These two name it on the button that confirms a change, and above that."""
    must_ask: bool


@dataclass
class Receipts:
    """Written by code, so the PM sees what really happened, whatever the model says."""

    shown: Reply = field(default_factory=Reply)
    done: set[Hashable] = field(default_factory=set)
    grounds: Grounds | None = None
    """What was last found for the model to answer from."""
    recorded: list[Recorded] = field(default_factory=list)
    reasoned: list[Decision] = field(default_factory=list)
    unconfirmed: dict[tuple[str, str], Proposed] = field(default_factory=dict)
    """By quotation and summary."""
    changes: dict[UUID, Proposed] = field(default_factory=dict)
    writings: dict[Hashable, Writing] = field(default_factory=dict)


@dataclass
class Toolbox:
    turn: Turn
    receipts: Receipts

    def tools(self) -> list[AgentTool]:
        named = vars(type(self)).items()
        return [getattr(self, name) for name, it in named if isinstance(it, AgentTool)]

    def in_a_step(self, work: Callable[[], Result]) -> Result:
        """In one transaction. If that is rolled back, so are the receipts."""
        results: list[Result] = []

        def attempt() -> Result:
            before = {name: copy(value) for name, value in vars(self.receipts).items()}
            try:
                with self.turn.step():
                    results.append(work())
            except Exception:
                vars(self.receipts).update(before)
                raise
            return results[0]

        # With a result in hand it was the commit that failed, and that may have gone through.
        return self.turn.backoff.retry(attempt, repeatable=lambda: not results)

    def wrote(
        self, receipt: Reply | None = None, *, what: Hashable = None, in_receipt: bool = True
    ) -> str:
        """Mark the turn as not to be run again. `what` names a write that must not be repeated."""
        if what is not None and what in self.receipts.done:
            raise Conflict("That has been done in this turn already.")
        queue.mark_wrote(self.turn.tx, self.turn.turn_id)
        shown = self._all_tied(receipt or Reply())
        self.receipts.done.add(what)
        if in_receipt:
            self.receipts.shown += shown

        def keep() -> None:
            self.turn.written += shown

        self.turn.tx.after_commit(keep)
        return f"Done. {quoted('receipt', self.fetched(receipt))}" if receipt else "Done."

    def ask(self, asked: Reply, yes: Offer) -> str:
        return self.offered(question(asked, yes, NO))

    def fetched(self, reply: Reply) -> str:
        """Its text, for the model."""
        self.turn.material.add_parts(reply.said.parts)
        return reply.text

    def offered(self, offer: Reply) -> str:
        key = (offer.text, *(str(text) for choice in offer.choices for text in choice.texts))
        if key not in self.receipts.done:
            self.receipts.shown += self._all_tied(offer)
            self.receipts.done.add(key)
        return "Nothing is recorded yet. Code asks the PM under your reply, with buttons."

    def tied(self, offer: Offer) -> Offer:
        """An action holds the model's words, so it goes when something that they used does."""
        words = offer.action.model_dump(include=_WORDED, exclude_none=True).values()
        text = "\n".join(x if isinstance(x, str) else "\n".join(x) for x in words)
        return replace(offer, sources=self.turn.sources_of(text)) if text else offer

    def in_force(self, ref: str) -> Decision:
        decision = decisions.by_ref(self.turn.tx, self.turn.access, ref)
        if decision.status != "active":
            raise Conflict(f"{decision.ref} is {decision.status}. Read it for what is in force.")
        return decision

    def open_question(self, ref: str) -> Question:
        return question_replies.open_by_ref(self.turn, references.split("Q", ref)[0] or ref)

    def _all_tied(self, reply: Reply) -> Reply:
        choices = (replace(x, offers=list(map(self.tied, x.offers))) for x in reply.choices)
        return Reply(reply.said, tuple(choices))


Box = TypeVar("Box", bound=Toolbox)
Arguments = ParamSpec("Arguments")


def one_step(
    method: Callable[Concatenate[Box, Arguments], str],
) -> Callable[Concatenate[Box, Arguments], Any]:
    """Run a tool in one transaction. A refusal goes back to the model, which may try otherwise."""

    @wraps(method)
    def run(self: Box, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        try:
            return self.in_a_step(lambda: method(self, *args, **kwargs))
        except (*REFUSALS, ChildFailed, ValidationError) as refusal:
            text = explain(refusal)
            if isinstance(refusal, ChildFailed):
                self.offered(
                    quoting("The research failed, and nothing above rests on it. {}", text)
                )
            elif isinstance(refusal, Forbidden) and refusal.code == "role_too_low":
                self.offered(saying(f"That was not done. {text}"))
            told = quoted("error", f"{text} Nothing in this call was done.")
            return {"status": "error", "content": [{"text": told}]}

    return run


def bare_reason(reasoning: str | None) -> str | None:
    """A reason as `/decide` would store it: without its leading `because`."""
    reasoning = unquoted(reasoning or "").strip()
    before, after = split_reason(reasoning)
    return reasoning if before else after
