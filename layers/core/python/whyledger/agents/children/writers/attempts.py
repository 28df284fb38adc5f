"""One piece of work for a model: code checks the answer, and asks once more if need be."""

from collections.abc import Callable
from dataclasses import dataclass, field

from whyledger.agents.children.payload import MESSAGES_CHARS, PROMPT_CHARS, Payload
from whyledger.agents.children.writers.claims import Evidence
from whyledger.agents.children.writers.history import History
from whyledger.delegation.briefs import WritingBrief
from whyledger.documents.outline import outline
from whyledger.documents.sections import Document, Section
from whyledger.errors import Invalid, ModelFailed
from whyledger.models import budget
from whyledger.models.prompt_text import block, quoted

_PROBLEMS_CHARS = 6_000


@dataclass
class Attempt:
    answer: str
    document: Document
    summary: str = ""
    faults: list[str] = field(default_factory=list)
    """These make the text unusable."""
    doubts: list[str] = field(default_factory=list)
    """These are worth asking again, but code can make them visible to the PM."""
    lost: list[str] = field(default_factory=list)

    def check(self, written: list[Section], evidence: Evidence, history: History) -> None:
        """Its citations, figures and quotations, in the sections that this call answers for."""
        text = "".join(each.body for each in written)
        if invented := evidence.invented(text):
            self.faults.append(f"It cites {', '.join(invented)}, which it was not given.")
        self.doubts += [
            f"“{section.title}” still rests on {ref}, which is no longer in force."
            for section in written
            for ref in history.outdated(section.body)
        ]
        self.doubts += evidence.problems(text)


def best_of_two(payload: Payload, prompt: str, attempt: Callable[[str], Attempt]) -> Attempt:
    if len(prompt) > PROMPT_CHARS:
        raise Invalid(
            "The instructions, feedback, template and brief leave too little room for the text, or "
            "one line of the text is too long for a model. Shorten them."
        )

    def asked(whole: str) -> Attempt:
        payload.search_room = MESSAGES_CHARS - len(whole)
        return attempt(whole)

    first = asked(prompt)
    if not (first.faults or first.doubts):
        return first
    second = asked(f"{prompt}\n{_correction(first, MESSAGES_CHARS - len(prompt))}")
    if second.faults and first.faults:
        raise ModelFailed(f"The model's text could not be used, twice. {second.faults[0]}")
    return first if second.faults else second


def unpublishable(brief: WritingBrief, text: str) -> str | None:
    """Why the text could not be published, if it could not."""
    target = "jira" if brief.artifact_type in ("user_stories", "epic") else "confluence"
    try:
        return outline(brief.artifact_type, target, brief.title, text, None).problem
    except Invalid as error:
        return error.detail


def _correction(rejected: Attempt, room: int) -> str:
    def problem(text: str, cap: int) -> str:
        return quoted("problem", budget.excerpt(text, cap))

    shown, cap = budget.fit(rejected.faults + rejected.doubts, problem, _PROBLEMS_CHARS)
    problems = [problem(each, cap) for each in shown]
    whole = block("rejected_answer", quoted("answer", rejected.answer), *problems)
    return whole if len(whole) < room else block("rejected_answer", *problems)
