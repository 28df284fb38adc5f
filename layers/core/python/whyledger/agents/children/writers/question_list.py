"""Bring the questions that a text lists in line with their answers."""

from whyledger import references
from whyledger.agents.children.writers import slots
from whyledger.agents.children.writers.history import History
from whyledger.delegation.briefs import AnsweredQuestion, WritingBrief
from whyledger.documents.prose import plain, sentence
from whyledger.documents.question_lines import ANSWER, Line, Listing
from whyledger.documents.sections import Document, Section

_ANSWERED = "answered_questions"


def update_questions(document: Document, history: History, brief: WritingBrief) -> None:
    before = Listing.read(history.text)
    for each in brief.answered_questions:
        if each.is_new and before.line_of(each.ref, each.question):
            _answer(document, history, each)
    for question in brief.open_questions:
        ref = "".join(references.find("Q", question)[-1:])
        if (line := before.line_of(ref, question)) and line.has_answer:
            _reopen(document, ref, question)
    section = slots.section_of(document, _ANSWERED)
    if section and section.body.split("\n", 1)[-1].strip() == slots.GAPS["open_questions"]:
        document.remove(document.sections.index(section))


def _answer(document: Document, history: History, answered: AnsweredQuestion) -> None:
    """A line that says more than the question is the PM's, and stays."""
    ref, question = answered.ref, answered.question
    answer = answered.answer and f"{ANSWER}{sentence(answered.answer)}"

    def update(_: Section, line: str, below: str) -> str | None:
        read = Line.read(line)
        if not read.lists(ref, question):
            return None
        if document.backlog:  # a new section would be read as part of the last story
            asked = line.partition(ANSWER)[0].removesuffix("|").rstrip()
            return answer and f"{asked}{answer}{' |' * line.endswith('|')}\n{below}"
        is_ours = read.is_only(question) or (read.refs and not history.may_be_typed(line))
        return "" if is_ours and not below else None

    slots.rewrite(document, update)
    if answer and not document.backlog:
        item = f"- {plain(question)} ({ref}){answer}"
        beside = slots.section_of(document, "open_questions")
        if beside and not slots.section_of(document, _ANSWERED):
            at = document.sections.index(beside) + 1
            while at < len(document.sections) and document.sections[at].level > beside.level:
                at += 1
            document.insert(at, f"{'#' * beside.level} {slots.heading_of(_ANSWERED)}\n\n{item}")
        else:
            slots.add(document, _ANSWERED, item)


def _reopen(document: Document, ref: str, question: str) -> None:
    def update(_: Section, line: str, below: str) -> str | None:
        read = Line.read(line)
        if not (read.has_answer and read.lists(ref, question)):
            return None
        asked = f"{line.partition(ANSWER)[0]}{' |' * line.endswith('|')}\n{below}"
        return asked if document.backlog or below else ""

    slots.rewrite(document, update)
    if not (document.backlog or Listing.read(document.text).line_of(ref, question)):
        slots.add(document, "open_questions", f"- {plain(question)}")
