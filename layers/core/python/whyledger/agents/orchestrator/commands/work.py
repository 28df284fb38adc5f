"""Commands for the rest of the work: questions, research, drafts, preferences and the goal."""

from pydantic import TypeAdapter

from whyledger import moments, references
from whyledger.actions.questions import as_summary
from whyledger.agents.orchestrator import (
    child_tasks,
    preference_replies,
    question_replies,
    replies,
    roles,
)
from whyledger.agents.orchestrator.commands.arguments import Misused, needed
from whyledger.agents.orchestrator.options import Ask, Draft, Prefer, Propose, Record, Resolve
from whyledger.agents.orchestrator.replies import Reply, offering, quoting, saying
from whyledger.agents.orchestrator.syntax import split_reason
from whyledger.agents.orchestrator.turn import Turn
from whyledger.artifacts.kinds import KINDS, type_called
from whyledger.errors import Invalid, NotFound
from whyledger.ledger import plans, questions, quotes
from whyledger.ledger.choices import Offer
from whyledger.ledger.parts import phrase, shortened
from whyledger.ledger.tags import Tags, split
from whyledger.limits import SUMMARY_CHARS, TITLE_CHARS


def propose(turn: Turn, text: str) -> Reply:
    summary, reason = split_reason(text)
    summary = needed(summary, "what you propose")
    return roles.propose(turn, Propose(summary=summary, reasoning=reason))


def question(turn: Turn, text: str) -> Reply:
    tags, words = _tagged(text)
    return question_replies.ask(turn, Ask(text=needed(words, "what the question is"), tags=tags))


def resolve(turn: Turn, text: str) -> Reply:
    ref, answer = references.split("Q", text)
    every = questions.all_in(turn.tx, turn.access)
    named = [each for each in every if (each.ref == ref if ref else each.open)]
    if ref and not named:
        raise NotFound(f"This project has no open question {ref}.")
    actions = [Resolve(question_id=each.question_id, answer=answer or None) for each in named]
    if not actions:
        return saying("There is no open question in this project.")
    if len(actions) > 1:
        labels = [phrase("{}: {}", each.ref, quotes.question(each, 120)) for each in named]
        return replies.question(saying("Which question is resolved?"), *map(Offer, labels, actions))
    reply = question_replies.resolve(turn, actions[0])
    statement, reason = split_reason(answer)
    summary = as_summary(named[0], statement)
    if statement and len(summary) <= SUMMARY_CHARS:
        record = Record(
            summary=summary, reasoning=reason, answers=named[0].question_id, tags=named[0].tags
        )
        reply += offering(Offer("Record the answer as a decision", record))
    return reply


def reopen(turn: Turn, text: str) -> Reply:
    ref, _ = references.split("Q", text)
    if ref is None:
        raise Misused("Name the question by its reference.")
    return question_replies.reopen(turn, questions.by_ref(turn.tx, turn.access, ref))


def research(turn: Turn, text: str) -> Reply:
    return Reply(child_tasks.research(turn, needed(text, "what to look into"))[1])


def draft(turn: Turn, text: str) -> Reply:
    first_line, _, instructions = text.partition("\n")
    kind, *words = first_line.split() or [""]
    if not (found := type_called(kind.lower().rstrip(":,"))):
        raise Misused("Say what kind of document to draft.")
    tags, title = _tagged(" ".join(words))
    if found == "status_update" and not title:
        return update(turn, " ".join(words))
    wanted = Draft(
        artifact_type=found,
        title=title or _title(turn, KINDS[found].word, tags),
        instructions=instructions.strip() or None,
        tags=tags,
        if_exists="ask",
    )
    return child_tasks.draft_if_tagged(turn, wanted)


def update(turn: Turn, text: str) -> Reply:
    tags, words = _tagged(text)
    try:
        since = moments.since(words) if words else None
    except ValueError as error:
        raise Misused(f"For the start of the update, {error}.") from None
    title = _title(turn, f"status update of {moments.current_day()}", tags)
    wanted = Draft(
        artifact_type="status_update", title=title, tags=tags, since=since, if_exists="separate"
    )
    return child_tasks.draft_if_tagged(turn, wanted)


def prefer(turn: Turn, text: str) -> Reply:
    return preference_replies.remember(turn, Prefer(value=needed(text, "how you like to work")))


def goal(turn: Turn, text: str) -> Reply:
    if len(needed(text, "what this session is for")) > SUMMARY_CHARS:
        raise Invalid(f"A goal is at most {SUMMARY_CHARS:,} characters.")
    plans.set_plan(turn.tx, turn.user_id, turn.session_id, text, [], turn.turn_id)
    return quoting("This session's goal: {}", text)


def _tagged(text: str) -> tuple[list[str], str]:
    words, rest = split(text)
    return TypeAdapter(Tags).validate_python(words), rest


def _title(turn: Turn, what: str, tags: list[str]) -> str:
    ending = shortened(f"{what} on {', '.join(tags)}", TITLE_CHARS // 2) if tags else what
    return f"{shortened(turn.session().project, TITLE_CHARS - len(ending) - 1)} {ending}"
