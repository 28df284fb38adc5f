"""What a document is about: the decisions and questions that its writer is given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from whyledger import references
from whyledger.artifacts import basis, freshness, origins, seen, versions
from whyledger.artifacts.basis import DecisionState
from whyledger.artifacts.coverage import covers, covers_question
from whyledger.artifacts.freshness import Lag
from whyledger.artifacts.seen import Seen
from whyledger.artifacts.store import ArtifactRow
from whyledger.db.database import Tx
from whyledger.delegation.briefs import AnsweredQuestion, DecisionBrief, Dropped
from whyledger.ledger import decisions, questions
from whyledger.ledger.questions import QuestionState
from whyledger.projects import projects


@dataclass(frozen=True)
class Subject:
    decisions: list[DecisionBrief]
    dropped: list[Dropped]
    open_questions: list[str]
    answered_questions: list[AnsweredQuestion]
    lag: Lag
    """Of the text that is to be revised."""
    seen: Seen
    """For the text that will be written from all this."""


def subject_of(tx: Tx, artifact: ArtifactRow) -> Subject:
    """What it covers, and whatever else its own text or its sources cite."""
    access, tags = artifact.access, artifact.tags
    current = None if artifact.redraft else versions.current(tx, artifact)
    before = seen.of_version(tx, artifact, current.version) if current else Seen()
    lag = freshness.behind(tx, [artifact] if current else [])[artifact.artifact_id]
    today = basis.states(tx, access)
    own = {*references.numbers("D", current.content if current else "")}
    own |= {references.number_in(each.ref) for each in lag.stale}
    in_sources = (references.numbers("D", text.content) for _, text in origins.texts(tx, artifact))
    cited = _with_successors(own.union(*in_sources), today)
    given = [
        DecisionBrief.model_validate(each.model_dump() | {"covered": covers(tags, each)})
        for each in decisions.in_force(tx, access)
        if covers(tags, each) or references.number_in(each.ref) in cited
    ]
    stated, reworded = _with_successors(own - before.ended, today), {x.ref for x in lag.amended}
    dropped = [
        Dropped(
            ref=each.ref,
            summary=each.summary,
            reasoning=each.ended_because,
            revisit_on=each.revisit_on,
            is_new=number not in before.ended or each.ref in reworded,
        )
        for each in decisions.retracted(tx, access)
        for number in [references.number_in(each.ref)]
        # To retract an exclusion is to stop excluding.
        if each.scope != "out_of_scope" and (covers(tags, each) or number in stated)
    ]
    in_force = basis.covered_in_force(today, tags)
    asked = [
        x for x in questions.all_in(tx, access) if covers_question(tags, x) or x in lag.answered
    ]
    by_id = {each.decision_id: each for each in today}
    return Subject(
        decisions=given,
        dropped=dropped,
        open_questions=[f"{each.text} ({each.ref})" for each in asked if each.open],
        answered_questions=[
            _answered(
                each, by_id.get(each.decision_id) if each.decision_id else None, in_force, lag
            )
            for each in asked
            if not each.open
        ],
        lag=lag,
        seen=Seen(
            change_num=projects.last_number(tx, access, "change_num"),
            in_force=in_force,
            ended={references.number_in(x.ref) for x in dropped if artifact.artifact_type == "prd"},
        ),
    )


def _with_successors(numbers: Collection[int], today: Sequence[DecisionState]) -> set[int]:
    successors, found = {each.number: each.successor for each in today}, set()
    for first in numbers:
        number: int | None = first
        while number is not None and number not in found:
            found.add(number)
            number = successors.get(number)
    return found


def _answered(
    question: QuestionState, decision: DecisionState | None, stated: Collection[int], lag: Lag
) -> AnsweredQuestion:
    """A decision on it is stated as any other is, so that a later change reaches the text."""
    is_decided = decision and (
        decision.number in stated or decision.status in ("superseded", "retracted")
    )
    answer = None if is_decided else question.answer
    return AnsweredQuestion(
        ref=question.ref, question=question.text, answer=answer, is_new=question in lag.answered
    )
