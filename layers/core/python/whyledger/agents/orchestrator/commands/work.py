"""Commands for the rest of the work: questions, research, drafts, preferences and the goal."""

from whyledger import references
from whyledger.agents.orchestrator import child_tasks, preference_replies, question_replies
from whyledger.agents.orchestrator.commands.arguments import Misused, needed
from whyledger.agents.orchestrator.options import Ask, Prefer, Record, Resolve
from whyledger.agents.orchestrator.replies import Reply, offering, quoting, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.artifacts.kinds import KINDS, type_called
from whyledger.errors import Invalid
from whyledger.ledger import plans, questions, quotes
from whyledger.ledger.parts import phrase, shortened
from whyledger.ledger.queue import Offer
from whyledger.limits import SUMMARY_CHARS, TITLE_CHARS


def question(turn: Turn, text: str) -> Reply:
    return question_replies.ask(turn, Ask(text=needed(text, "what the question is")))


def resolve(turn: Turn, text: str) -> Reply:
    ref, answer = references.split("Q", text)
    still_open = questions.open_in(turn.tx, turn.access)
    named = [question_replies.open_by_ref(turn, ref)] if ref else still_open
    actions = [Resolve(question_id=each.question_id, answer=answer or None) for each in named]
    if not actions:
        return saying("There is no open question in this project.")
    if len(actions) > 1:
        labels = [phrase("{}: {}", each.ref, quotes.question(each, 120)) for each in named]
        return saying("Which question is resolved?", list(map(Offer, labels, actions)))
    reply = question_replies.resolve(turn, actions[0])
    summary, reason = split_reason(answer)
    if 0 < len(summary) <= SUMMARY_CHARS:
        offer = Offer("Record the answer as a decision", Record(summary=summary, reasoning=reason))
        reply += offering([offer])
    return reply


def research(turn: Turn, text: str) -> Reply:
    return Reply(child_tasks.research(turn, needed(text, "what to look into"))[1])


def draft(turn: Turn, text: str) -> Reply:
    first_line, _, instructions = text.partition("\n")
    kind, *words = first_line.split() or [""]
    if not (found := type_called(kind.lower().rstrip(":,"))):
        raise Misused("Say what kind of document to draft.")
    title = " ".join(words) or shortened(
        f"{turn.session().project} {KINDS[found].word}", TITLE_CHARS
    )
    return child_tasks.draft(turn, found, title, instructions.strip() or None)


def prefer(turn: Turn, text: str) -> Reply:
    return preference_replies.remember(turn, Prefer(value=needed(text, "how you like to work")))


def goal(turn: Turn, text: str) -> Reply:
    if len(needed(text, "what this session is for")) > SUMMARY_CHARS:
        raise Invalid(f"A goal is at most {SUMMARY_CHARS:,} characters.")
    plans.set_plan(turn.tx, turn.user_id, turn.session_id, text, [], turn.turn_id)
    return quoting("This session's goal: {}", text)
