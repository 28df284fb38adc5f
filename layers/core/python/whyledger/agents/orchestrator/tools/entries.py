"""The tool that records what the PM's message states, and offers what it does not."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field
from strands import tool

from whyledger.agents.orchestrator import decision_replies, outside_text, question_replies
from whyledger.agents.orchestrator.options import Ask, GiveReason, Record, Resolve
from whyledger.agents.orchestrator.replies import Reply, quoting
from whyledger.agents.orchestrator.roles import WHAT_IS_LEFT
from whyledger.agents.orchestrator.tools.toolbox import Proposed, Toolbox, bare_reason, one_step
from whyledger.errors import Invalid
from whyledger.ledger import decisions, journal, quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.decisions import Decision
from whyledger.ledger.entries import NewEntry
from whyledger.models.blocks import Item, bounded
from whyledger.models.prompt_text import unquoted
from whyledger.search.quotation import mentions
from whyledger.search.stated import gives_reason, objection

MOST_ENTRIES = 30
_RETRY = "If the message does state it, call again with this entry in the PM's own words."
_NOT_THEIR_REASON = (
    "The reason is not the PM's words, and was left out. If they gave one, call again with "
    "entry_type reason and copy it exactly."
)


class Entry(BaseModel):
    entry_type: Literal[
        "decision", "constraint", "question", "reason", "answer", "user_clarification"
    ] = Field(
        "decision",
        description="By default decision. question: to be settled later. "
        "reason: for an earlier decision. answer: closes a question and decides nothing. "
        "user_clarification: background that is none of these.",
    )
    summary: str = Field("", description="One sentence in the PM's words, without the reason.")
    quote: str | None = Field(None, description="The exact words of the message that state it.")
    reasoning: str | None = Field(None, description="The PM's reason, word for word, if given.")
    ref: str | None = Field(
        None, description="For a reason, its decision (D-7). Else the question it settles (Q-2)."
    )
    scope: str | None = Field(
        None,
        description="technical_requirements, user_stories, architecture, stakeholders, timeline, "
        "success_metrics, out_of_scope (will not be done) or general.",
    )
    tags: list[str] | None = Field(
        None, description="Its feature, if the project has several. Reuse the project's tags."
    )
    rejected_options: list[str] | None = Field(
        None, description="Alternatives that the message turns down, word for word."
    )


def _schema() -> dict[str, Any]:
    """Plain types with no references: it is shorter, and every provider reads it."""
    fields = {}
    for name, given in Entry.model_json_schema()["properties"].items():
        whole = given | given.get("anyOf", [{}])[0]
        fields[name] = {k: whole[k] for k in ("type", "enum", "items", "description") if k in whole}
    entries = {"type": "array", "items": {"type": "object", "properties": fields}}
    return {"json": {"type": "object", "properties": {"entries": entries}, "required": ["entries"]}}


class EntryTools(Toolbox):
    _refused_before: Sequence[tuple[str, str]] = ()
    _all_given: str = ""
    """The summaries, reasons and options of this turn's entries."""

    @tool(inputSchema=_schema())
    @one_step
    def write_ledger(self, entries: list[Entry]) -> str:
        """Record all that the PM's message decides, explains or leaves open, in one call."""
        if not 0 < len(entries) <= MOST_ENTRIES:
            raise Invalid(f"Give from 1 to {MOST_ENTRIES} entries.")
        given = list(map(Entry.model_validate, entries))
        for entry in given:
            entry.summary, entry.reasoning = (
                unquoted(entry.summary).strip(),
                bare_reason(entry.reasoning),
            )
            words = [entry.summary, entry.reasoning or "", *(entry.rejected_options or ())]
            self._all_given = "\n".join([self._all_given, *words])
        outside_text.was_read(self.turn)  # before the transaction begins
        self._refused_before = list(self.receipts.unconfirmed)
        write = {"question": self._question, "reason": self._reason, "answer": self._answer}
        results = [write.get(each.entry_type, self._statement)(each) for each in given]
        items = [Item("entry", x, "", about={"number": n}) for n, x in enumerate(results, 1)]
        return bounded("written", items)

    def _statement(self, entry: Entry) -> str:
        turn, receipts, message = self.turn, self.receipts, self.turn.claimed.text
        reason = entry.reasoning if self._is_their_reason(entry.reasoning) else None
        proposal = Record(
            summary=entry.summary,
            kind="constraint" if entry.entry_type == "constraint" else "decision",
            reasoning=reason,
            scope=entry.scope,
            tags=entry.tags,
            answers=self.open_question(entry.ref).question_id if entry.ref else None,
        )
        new, problem = decision_replies.checked(proposal), self._objection(entry)
        if entry.entry_type == "user_clarification":
            return self._clarify(new.summary, new.scope, problem)
        if any(x.decision.summary.casefold() == new.summary.casefold() for x in receipts.recorded):
            return "It has been recorded in this turn already."
        if not (problem or entry.ref) and (held := self._held_already(new.summary, reason)):
            if reason and not held.reasoning:
                return self._reason(entry.model_copy(update={"ref": held.ref}))
            self.offered(quoting("**{}** is in force already: {}", held.ref, quotes.summary(held)))
            return f"It is in force already, as {held.ref}."
        if rejected := [x for x in entry.rejected_options or () if mentions(x, message)]:
            proposal.alternatives = [entry.summary, *rejected]
        # A second try at the same words of the message takes the place of the first.
        key = " ".join((entry.quote or entry.summary).casefold().split())
        if problem or not turn.access.allows("editor"):
            shown = quoting("**{}**", turn.prose(new.summary)) + self._details(proposal)
            offer = self.tied(Offer(entry.entry_type, proposal))
            receipts.unconfirmed[key, new.summary] = Proposed(shown, offer)
            if not turn.access.allows("editor"):
                return f"Not recorded. The PM is told: {WHAT_IS_LEFT[turn.access.role]}"
            return f"Not recorded: {problem} The PM gets a button to record it. {_RETRY}"
        recorded = decision_replies.write(turn, proposal, "orchestrator")
        receipts.recorded.append(recorded)
        for tried in self._refused_before:
            if tried[0] in key or key in tried[0]:
                receipts.unconfirmed.pop(tried, None)
        told = decision_replies.receipt(turn, [recorded], with_undo=False)
        self.wrote(told, in_receipt=False)
        turn.material.add_decision(recorded.decision)
        lost = f" {_NOT_THEIR_REASON}" if entry.reasoning and not reason else ""
        settled = f" {recorded.effects.text}" if proposal.answers else ""
        return f"Recorded as {recorded.decision.ref}.{settled.rstrip()}{lost}"

    def _held_already(self, summary: str, reason: str | None) -> Decision | None:
        """A message that is sent twice records nothing twice."""
        held = decisions.in_force(self.turn.tx, self.turn.access)
        same = (each for each in held if each.summary.casefold() == summary.casefold())
        return next((x for x in same if not reason or x.reasoning in (None, reason)), None)

    def _reason(self, entry: Entry) -> str:
        decision = self.in_force(entry.ref or "")
        reason = entry.reasoning or bare_reason(entry.summary)
        if reason is None:
            raise Invalid("The reason is blank.")
        action = GiveReason(decision_id=decision.decision_id, reasoning=reason)
        if not (self._is_their_reason(reason) and outside_text.allows(self.turn, reason)):
            return "Not recorded: a reason must be the words of the PM's current message."
        if decision.reasoning:
            asked = quoting("Replace the reason for {} with this? {}", decision.ref, reason)
            return self.ask(asked, Offer("Yes, that is the reason", action))
        self.receipts.reasoned.append(decision_replies.set_reason(self.turn, action))
        self.wrote(quoting("Recorded the reason for {}.", decision.ref), in_receipt=False)
        return f"Recorded as the reason for {decision.ref}."

    def _question(self, entry: Entry) -> str:
        action = Ask(text=entry.summary)
        if not outside_text.allows(self.turn, action.text, from_questions=True):
            asked = quoting("Note this as an open question? {}", self.turn.prose(action.text))
            return self.ask(asked, Offer("Yes, note it", action))
        receipt = question_replies.ask(self.turn, action, "orchestrator")
        self.wrote(receipt, what=("question", action.text.casefold()))
        return self.fetched(receipt)

    def _answer(self, entry: Entry) -> str:
        asked_before = self.open_question(entry.ref or "")
        action = Resolve(question_id=asked_before.question_id, answer=entry.summary)
        if not self._objection(entry):
            self.wrote(question_replies.resolve(self.turn, action, "orchestrator"))
            return f"Resolved {asked_before.ref}."
        asked = quoting(
            "Resolve **{}** ({}) with this answer? {}",
            asked_before.ref,
            quotes.question(asked_before),
            self.turn.prose(entry.summary),
        )
        return self.ask(asked, Offer(f"Resolve {asked_before.ref}", action))

    def _clarify(self, summary: str, scope: str | None, problem: str | None) -> str:
        if problem:
            return f"Not recorded: {problem}"
        entry = NewEntry(
            entry_type="user_clarification",
            source="orchestrator",
            summary=summary,
            scope=scope or "general",
        )
        journal.append(self.turn.tx, self.turn.session_id, entry)
        return self.wrote(what=("clarification", summary))

    def _objection(self, entry: Entry) -> str | None:
        """The question that it settles, and the PM's earlier messages, may supply its subject."""
        turn = self.turn
        subject = self.open_question(entry.ref).text if entry.ref else ""
        known = "\n".join([subject, *turn.earlier_messages])
        message = turn.claimed.text
        if problem := objection(entry.summary, entry.quote, message, known, self._all_given):
            return problem
        if not outside_text.allows(turn, entry.summary, also=subject):
            return "You have read a source, so the summary may hold only the PM's own words."
        return None

    def _is_their_reason(self, reason: str | None) -> bool:
        return bool(reason and gives_reason(reason, self.turn.claimed.text))

    def _details(self, proposal: Record) -> Reply:
        """The PM is shown all that a click would record."""
        new, shown = decision_replies.checked(proposal), Reply()
        if proposal.reasoning:
            shown += quoting("Why: {}", proposal.reasoning)
        if turned_down := proposal.alternatives[1:]:
            shown += quoting("Turned down: {}", "; ".join(turned_down))
        if filing := [*filter(None, [new.scope]), *(f"#{tag}" for tag in new.tags or ())]:
            shown += quoting("Under: {}", self.turn.prose(" ".join(filing)))
        return shown


def as_entries(arguments: dict[str, Any]) -> dict[str, Any]:
    """Models often give a list of one as its item."""
    return arguments if "entries" in arguments else {"entries": [arguments]}
