"""Tools that put a change or a choice to the PM. Neither records anything."""

from strands import tool

from whyledger.agents.orchestrator import decision_replies, question_replies
from whyledger.agents.orchestrator.commands.arguments import day_in
from whyledger.agents.orchestrator.options import Record, Retract
from whyledger.agents.orchestrator.replies import MOST_BUTTONS, Reply, question, quoting
from whyledger.agents.orchestrator.tools.toolbox import Proposed, Toolbox, bare_reason, one_step
from whyledger.errors import Invalid
from whyledger.ledger import quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.decisions import Kind
from whyledger.ledger.parts import phrase
from whyledger.models.prompt_text import unquoted
from whyledger.search.stated import gives_reason


class DecisionTools(Toolbox):
    @tool
    @one_step
    def propose_change(
        self,
        ref: str,
        summary: str | None = None,
        reasoning: str | None = None,
        revisit_on: str | None = None,
    ) -> str:
        """Ask the PM to confirm that a decision or constraint is replaced, retracted or deferred.

        Args:
            ref (str): The one in force, such as D-7.
            summary: The whole decision that replaces it. Leave it out to retract.
            reasoning: The PM's reason for the change, word for word, if they gave one.
            revisit_on: To defer it: a day such as 2027-03-01, march or 2 weeks.
        """
        old, reason = self.in_force(ref), bare_reason(reasoning)
        if reason and not gives_reason(reason, self.turn.claimed.text):
            raise Invalid("Copy the reason word for word from the PM's message, or leave it out.")
        if summary:
            new = Record(summary=unquoted(summary), reasoning=reason, supersedes=old.decision_id)
            asked = quoting("Replace **{}** ({}) with this?", old.ref, quotes.summary(old))
            asked += quoting("**{}**", self.turn.prose(decision_replies.checked(new).summary))
            offer = Offer(f"Replace {old.ref}", new)
        else:
            day = day_in(revisit_on) if revisit_on else None
            verb, when = ("Defer", f" until {day}") if day else ("Retract", "")
            asked = quoting("{} **{}** ({}){}?", verb, old.ref, quotes.summary(old), when)
            action = Retract(decision_id=old.decision_id, reasoning=reason, revisit_on=day)
            offer = Offer(f"{verb} {old.ref}", action)
        if reason:
            asked += quoting("Why: {}", reason)
        self.receipts.changes[old.decision_id] = Proposed(asked, self.tied(offer))
        return "Nothing has changed yet. Code shows the change and asks the PM to confirm it."

    @tool
    @one_step
    def offer_options(
        self,
        options: list[str],
        kind: Kind = "decision",
        scope: str | None = None,
        answers: str | None = None,
        replaces: str | None = None,
    ) -> str:
        """Show alternatives as buttons. The one picked is recorded, the rest as turned down.

        Args:
            options: Two to four, each a short, whole decision. Trade-offs go in your reply.
            kind: What the pick is recorded as.
            scope: As for write_ledger.
            answers: The open question that a pick settles, such as Q-2.
            replaces: The decision that a pick replaces, such as D-7.
        """
        if len(options) > MOST_BUTTONS:
            raise Invalid(f"Offer at most {MOST_BUTTONS} alternatives.")
        old = self.in_force(replaces) if replaces else None
        like = Record(
            summary="",
            kind=old.kind if old else kind,
            scope=scope,
            answers=self.open_question(answers).question_id if answers else None,
            supersedes=old.decision_id if old else None,
        )
        *offers, neither = question_replies.choice_between(list(map(unquoted, options)), like)
        choice = [Offer(phrase("{}", self.turn.prose(str(x.label))), x.action) for x in offers]
        asked = (
            quoting("Your pick replaces **{}**: {}", old.ref, quotes.summary(old))
            if old
            else Reply()
        )
        return self.offered(question(asked, *choice, neither))
