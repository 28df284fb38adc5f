"""Tools that record what the PM said, and offer what they did not."""

from typing import Literal

from strands import tool

from whyledger import references
from whyledger.agents.orchestrator import decision_replies, outside_text, question_replies
from whyledger.agents.orchestrator.commands.arguments import day_in
from whyledger.agents.orchestrator.options import Ask, GiveReason, Record, Resolve, Retract
from whyledger.agents.orchestrator.replies import Reply, offering, quoting, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.tools.toolbox import Toolbox, one_step
from whyledger.errors import Conflict, Invalid
from whyledger.ledger import decisions, journal, quotes
from whyledger.ledger.decisions import Decision, Kind
from whyledger.ledger.entries import NewEntry
from whyledger.ledger.parts import phrase
from whyledger.ledger.questions import Question
from whyledger.ledger.queue import Offer
from whyledger.models.prompt_text import unquoted
from whyledger.search.quotation import is_quoted, is_supported, mentions


class DecisionTools(Toolbox):
    @tool
    @one_step
    def write_ledger(
        self,
        summary: str,
        quote: str | None = None,
        entry_type: Literal["decision", "constraint", "user_clarification"] = "decision",
        reasoning: str | None = None,
        scope: str | None = None,
        tags: list[str] | None = None,
        rejected_options: list[str] | None = None,
    ) -> str:
        """Record a decision, constraint or clarification that the PM's current message states.

        Args:
            summary: One sentence in the PM's words, without the reason.
            quote: The exact words of the current message that state it.
            entry_type: What it is.
            reasoning: The PM's reason, word for word. Leave it out if they gave none.
            scope: technical_requirements, user_stories, architecture, stakeholders, timeline (a date), success_metrics, out_of_scope (what will not be done) or general.
            tags: One or two words for the feature that it is about, from the project's tags if one fits. None if it holds for the whole project.
            rejected_options: Alternatives that the message turns down, word for word.
        """  # noqa: E501
        summary, reason = unquoted(summary).strip(), _bare(reasoning)
        said = is_supported(summary, quote, self.turn.claimed.text)
        said = said and outside_text.allows(self.turn, summary)
        if entry_type == "user_clarification":
            return self._clarify(Record(summary=summary, scope=scope), said)
        proposal = Record(
            summary=summary, kind=entry_type, reasoning=reason, scope=scope, tags=tags
        )
        if not said:
            return self._propose(saying(f"Record this {entry_type}?"), "Yes, record it", proposal)
        if rejected := [x for x in rejected_options or () if mentions(x, self.turn.claimed.text)]:
            proposal.alternatives = [summary, *rejected]
        unsaid = reason if reason and not self._says(reason) else None
        if unsaid:
            proposal.reasoning = None
        receipt = decision_replies.record(
            self.turn, proposal, source="orchestrator", invite_reason=True, suggestion=unsaid
        )
        return self.wrote(receipt, what=("decision", summary.casefold()))

    @tool
    @one_step
    def record_reason(self, ref: str, reasoning: str) -> str:
        """Add the reason that the PM's current message gives for a decision.

        Args:
            ref: The decision, such as D-7.
            reasoning: The PM's reason, word for word.
        """
        said = outside_text.allows(self.turn, reasoning)
        decision, reason = self._in_force(ref), _bare(reasoning)
        if reason is None:
            raise Invalid("The reason is blank.")
        action = GiveReason(decision_id=decision.decision_id, reasoning=reason)
        if decision.reasoning or not (said and self._says(reason)):
            asked = quoting(
                "Record this as the reason for {}? {}", decision.ref, self.turn.prose(reason)
            )
            return self.ask(asked, Offer("Yes, that is the reason", action))
        undo = Offer(
            f"Undo the reason for {decision.ref}", action.model_copy(update={"reasoning": ""})
        )
        return self.wrote(decision_replies.give_reason(self.turn, action) + offering([undo]))

    @tool
    @one_step
    def propose_change(
        self,
        ref: str,
        summary: str | None = None,
        reasoning: str | None = None,
        revisit_on: str | None = None,
    ) -> str:
        """Ask the PM to confirm that a decision or constraint is replaced, or retracted.

        Args:
            ref: The one in force, such as D-7.
            summary: What replaces it. Leave it out to propose retracting it.
            reasoning: The PM's reason for the change, word for word, if they gave one.
            revisit_on: To defer it: the day to come back to it, such as 2027-03-01, march or 2 weeks.
        """  # noqa: E501
        old = self._in_force(ref)
        if not summary:
            return self._propose_retraction(old, _bare(reasoning), revisit_on)
        new = Record(
            summary=unquoted(summary), reasoning=_bare(reasoning), supersedes=old.decision_id
        )
        asked = quoting("Replace **{}** ({}) with this?", old.ref, quotes.summary(old))
        return self._propose(asked, f"Replace {old.ref}", new)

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
            options: Two to four, each a whole decision that stands alone. Trade-offs go in your reply.
            kind: What the pick is recorded as.
            scope: As for write_ledger.
            answers: The open question that a pick settles, such as Q-2.
            replaces: The decision that a pick replaces, such as D-7.
        """  # noqa: E501
        old = self._in_force(replaces) if replaces else None
        like = Record(
            summary="",
            kind=old.kind if old else kind,
            scope=scope,
            answers=self._open(answers).question_id if answers else None,
            supersedes=old.decision_id if old else None,
        )
        *offers, neither = question_replies.choice_between(list(map(unquoted, options)), like)
        choice = [Offer(phrase("{}", self.turn.prose(str(x.label))), x.action) for x in offers]
        warning = (
            quoting("Your pick replaces **{}**: {}", old.ref, quotes.summary(old))
            if old
            else Reply()
        )
        return self.offered(warning + offering([*choice, neither]))

    @tool
    @one_step
    def open_question(self, question: str) -> str:
        """Note a question that must be settled later. It stays with the project until resolved.

        Args:
            question: One sentence that stands alone.
        """
        action = Ask(text=question.strip())
        if not outside_text.allows(self.turn, question, from_questions=True):
            asked = quoting("Note this as an open question? {}", self.turn.prose(action.text))
            return self.ask(asked, Offer("Yes, note it", action))
        receipt = question_replies.ask(self.turn, action, "orchestrator")
        return self.wrote(receipt, what=("question", question.casefold()))

    @tool
    @one_step
    def resolve_question(self, ref: str, answer: str) -> str:
        """Close an open question that the PM's current message answers.

        Args:
            ref: The question, such as Q-2.
            answer: The PM's answer, word for word.
        """
        said = self._says(answer) and outside_text.allows(self.turn, answer)
        question = self._open(ref)
        action = Resolve(question_id=question.question_id, answer=answer)
        if said:
            return self.wrote(question_replies.resolve(self.turn, action, "orchestrator"))
        asked = quoting(
            "Resolve **{}** ({}) with this answer? {}",
            question.ref,
            quotes.question(question),
            self.turn.prose(answer),
        )
        return self.ask(asked, Offer(f"Resolve {question.ref}", action))

    def _says(self, words: str) -> bool:
        return is_quoted(words, self.turn.claimed.text)

    def _propose(self, question: Reply, label: str, proposal: Record) -> str:
        """The PM is shown all that a click would record, and it holds no reason but their own."""
        if proposal.reasoning and not self._says(proposal.reasoning):
            proposal.reasoning = None
        new = decision_replies.checked(proposal)
        question += quoting("**{}**", self.turn.prose(new.summary))
        if filing := [*filter(None, [new.scope]), *(f"#{tag}" for tag in new.tags or ())]:
            question += quoting("Under: {}", self.turn.prose(" ".join(filing)))
        if proposal.reasoning:
            question += quoting("Why: {}", proposal.reasoning)
        return self.ask(question, Offer(label, proposal))

    def _propose_retraction(self, old: Decision, reason: str | None, until: str | None) -> str:
        reason = reason if reason and self._says(reason) else None
        day = day_in(until) if until else None
        verb, when = ("Defer", f" until {day}") if day else ("Retract", "")
        asked = quoting("{} **{}** ({}){}?", verb, old.ref, quotes.summary(old), when)
        if reason:
            asked += quoting("Why: {}", reason)
        action = Retract(decision_id=old.decision_id, reasoning=reason, revisit_on=day)
        return self.ask(asked, Offer(f"{verb} {old.ref}", action))

    def _clarify(self, note: Record, said: bool) -> str:
        if not said:
            raise Invalid("A clarification must quote the PM's current message.")
        new = decision_replies.checked(note)
        entry = NewEntry(
            entry_type="user_clarification",
            source="orchestrator",
            summary=new.summary,
            scope=new.scope or "general",
        )
        journal.append(self.turn.tx, self.turn.session_id, entry)
        return self.wrote(what=("clarification", new.summary))

    def _in_force(self, ref: str) -> Decision:
        decision = decisions.by_ref(self.turn.tx, self.turn.access, ref)
        if decision.status != "active":
            raise Conflict(f"{decision.ref} is {decision.status}. Call why for what is in force.")
        return decision

    def _open(self, ref: str) -> Question:
        return question_replies.open_by_ref(self.turn, references.split("Q", ref)[0] or ref)


def _bare(reasoning: str | None) -> str | None:
    """A reason as `/decide` would store it: without its leading `because`."""
    reasoning = unquoted(reasoning or "").strip()
    before, after = split_reason(reasoning)
    return reasoning if before else after
