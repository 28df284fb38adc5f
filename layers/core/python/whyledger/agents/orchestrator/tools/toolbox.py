"""What every tool shares: the turn, and the receipts that code adds to the model's reply."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from pydantic import ValidationError
from strands.types.tools import AgentTool

from whyledger.agents.orchestrator.options import Decline
from whyledger.agents.orchestrator.refusals import REFUSALS, explain
from whyledger.agents.orchestrator.replies import Reply, offering
from whyledger.agents.orchestrator.turn import Turn
from whyledger.agents.orchestrator.why.grounds import Grounds
from whyledger.errors import ChildFailed, Conflict
from whyledger.ledger import queue
from whyledger.ledger.queue import Offer
from whyledger.models.prompt_text import quoted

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


@dataclass
class Receipts:
    """Written by code, so the PM sees what really happened, whatever the model says."""

    shown: Reply = field(default_factory=Reply)
    done: set[Hashable] = field(default_factory=set)
    grounds: Grounds | None = None
    """What was last found for the model to answer from."""


@dataclass
class Toolbox:
    turn: Turn
    receipts: Receipts

    def tools(self) -> list[AgentTool]:
        named = vars(type(self)).items()
        return [getattr(self, name) for name, it in named if isinstance(it, AgentTool)]

    def wrote(self, receipt: Reply | None = None, *, what: Hashable = None) -> str:
        """Mark the turn as not to be run again. `what` names a write that must not be repeated."""
        if what is not None and what in self.receipts.done:
            raise Conflict("That has been done in this turn already.")
        queue.mark_wrote(self.turn.tx, self.turn.turn_id)
        shown = self._tied(receipt or Reply())

        def keep() -> None:
            self.receipts.done.add(what)
            self.receipts.shown += shown
            self.turn.written += shown

        self.turn.tx.after_commit(keep)
        return f"Done. {quoted('receipt', self.fetched(receipt))}" if receipt else "Done."

    def ask(self, question: Reply, yes: Offer) -> str:
        return self.offered(question + offering([yes, Offer("No, leave it", Decline())]))

    def fetched(self, reply: Reply) -> str:
        """Its text, for the model."""
        self.turn.material.add_parts(reply.said.parts)
        return reply.text

    def offered(self, offer: Reply) -> str:
        labels = tuple(str(each.label) for choice in offer.choices for each in choice)
        if (offer.text, labels) not in self.receipts.done:
            self.receipts.shown += self._tied(offer)
            self.receipts.done.add((offer.text, labels))
        return (
            "Nothing is recorded yet. The PM is shown buttons under your reply, and may pick one."
        )

    def _tied(self, reply: Reply) -> Reply:
        """An action holds the model's words, so it goes when something that they used does."""

        def tied(offer: Offer) -> Offer:
            words = offer.action.model_dump(include=_WORDED, exclude_none=True).values()
            text = "\n".join(x if isinstance(x, str) else "\n".join(x) for x in words)
            return replace(offer, sources=self.turn.sources_of(text)) if text else offer

        return Reply(reply.said, tuple(list(map(tied, choice)) for choice in reply.choices))


Box = TypeVar("Box", bound=Toolbox)
Arguments = ParamSpec("Arguments")


def one_step(
    method: Callable[Concatenate[Box, Arguments], str],
) -> Callable[Concatenate[Box, Arguments], Any]:
    """Run a tool in one transaction. A refusal goes back to the model, which may try otherwise."""

    @wraps(method)
    def run(self: Box, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        results: list[str] = []

        def attempt() -> str:
            with self.turn.step():
                results.append(method(self, *args, **kwargs))
            return results[0]

        try:
            # With a result in hand it was the commit that failed, and that may have gone through.
            return self.turn.backoff.retry(attempt, repeatable=lambda: not results)
        except (*REFUSALS, ChildFailed, ValidationError) as refusal:
            return {"status": "error", "content": [{"text": quoted("error", explain(refusal))}]}

    return run
