"""Finds the decisions that a question is about: by reference, by a document, or by words."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal
from uuid import UUID

from whyledger import references
from whyledger.answers.why import accounts, confidence, discussions, subjects
from whyledger.answers.why.answer import (
    MOST_DECISIONS,
    Explained,
    Match,
    NamedSource,
    ResolvedQuestion,
    Subject,
    WhyAnswer,
)
from whyledger.artifacts.titles import Titled
from whyledger.context.selection import query_for
from whyledger.db.database import Tx
from whyledger.errors import NotFound
from whyledger.ledger import decisions, origins
from whyledger.ledger import questions as ledger_questions
from whyledger.ledger.decisions import Decision, DecisionRef
from whyledger.memory import catch_up
from whyledger.memory.backend import Backend
from whyledger.projects.access import Access
from whyledger.search import questions, views
from whyledger.search.items import Scope
from whyledger.sources import sources

Maybes = Literal["in_full", "outlined", "none"]
"""How much is read of the guesses that words lead to."""


def ask(
    backend: Backend, accesses: Sequence[Access], question: str, maybes: Maybes = "in_full"
) -> WhyAnswer:
    """Over these projects of one person. Call it outside any transaction."""
    question = query_for(question.strip())
    answer = decisions_for(backend, accesses, question, maybes)
    answer.passages = discussions.of(backend, accesses, question, answer)
    return answer


def decisions_for(
    backend: Backend, accesses: Sequence[Access], question: str, maybes: Maybes
) -> WhyAnswer:
    """An answer with no passages."""
    if not accesses:
        return WhyAnswer()
    if refs := refs_in(question):
        return _by_refs(backend, accesses, refs)
    with backend.db.autocommit() as tx:
        if answering := _answering(tx, accesses, references.find("Q", question)):
            return _answer(tx, accesses, answering, "in_full")
        if in_source := _from_source(tx, accesses, subjects.source_ref(question)):
            return in_source
        named = subjects.named(tx, accesses, question)
    if named:
        return _behind(backend, accesses, question, named[0])
    if questions.asks_for_reversals(question):
        return _last_ended(backend, accesses, replaced_too=True)
    if questions.is_about_dropping(question) and not questions.subject(question):
        return _last_ended(backend, accesses, replaced_too=False)
    judged = confidence.judge(_by_words(backend, accesses, question))
    wanted = {key: match for key, match in judged.items() if match == "sure" or maybes != "none"}
    with backend.db.autocommit() as tx:
        return _answer(tx, accesses, wanted, maybes)


def refs_in(question: str) -> list[str]:
    leading, _ = references.split("D", question.strip(), optional=True)
    return list(dict.fromkeys([*filter(None, [leading]), *references.find("D", question)]))


def _by_refs(backend: Backend, accesses: Sequence[Access], refs: list[str]) -> WhyAnswer:
    """Each project has a D-7 of its own, so among several none is sure."""
    found = []
    with backend.db.autocommit() as tx:
        for ref in refs[:MOST_DECISIONS]:
            each = [(x, decision) for x in accesses if (decision := _by_ref(tx, x, ref))]
            found += [(*pair, len(each) == 1) for pair in each]
        return WhyAnswer(
            decisions=[
                accounts.explain(tx, access, decision, "sure" if alone else "maybe")
                for access, decision, alone in found[:MOST_DECISIONS]
            ]
        )


def _by_ref(tx: Tx, access: Access, ref: str) -> Decision | None:
    with suppress(NotFound):
        return decisions.by_ref(tx, access, ref)
    return None


def _answering(tx: Tx, accesses: Sequence[Access], refs: list[str]) -> dict[UUID, Match]:
    """For each of these questions that has an answer: its decision, or else itself."""
    found = [
        each.decision_id or each.question_id
        for access in (accesses if refs else ())
        for each in ledger_questions.all_in(tx, access)
        if each.ref in refs and each.answer
    ]
    return dict.fromkeys(found[:MOST_DECISIONS], "sure" if len(found) == 1 else "maybe")


def _from_source(tx: Tx, accesses: Sequence[Access], ref: str | None) -> WhyAnswer | None:
    """Each project has an S-3 of its own, so among several it names none."""
    named = []
    for access in accesses if ref else ():
        with suppress(NotFound):
            named.append((access, sources.by_ref(tx, access, ref or "")))
    if len(named) != 1:
        return None
    ((access, source),) = named
    taken = decisions.by_ids(tx, access, origins.taken_from(tx, source.source_id))
    found = sorted((x for x in taken if x.status != "undone"), key=lambda x: x.status != "active")
    others = [DecisionRef(**vars(each)) for each in found[MOST_DECISIONS:]]
    return WhyAnswer(
        decisions=[accounts.explain(tx, access, each, "sure") for each in found[:MOST_DECISIONS]],
        source=NamedSource(**vars(source) | {"project_id": access.project_id}, others=others),
    )


def _behind(
    backend: Backend, accesses: Sequence[Access], question: str, named: Titled
) -> WhyAnswer:
    """Those that are nearest to the question and the title come first."""
    (access,) = (each for each in accesses if each.project_id == named.project_id)
    ranked = _ranked(backend, [access], f"{named.title} {question}").best_first
    scores = {each.id: each.score for each in ranked}
    with backend.db.autocommit() as tx:
        behind = subjects.behind(tx, access, named)
        found = [x for x in decisions.by_ids(tx, access, behind) if x.status != "erased"]
        found.sort(key=lambda x: -scores.get(x.superseded_by or x.decision_id, -1))
        first, rest = found[:MOST_DECISIONS], found[MOST_DECISIONS:]
        return WhyAnswer(
            decisions=[accounts.explain(tx, access, x, behind[x.decision_id]) for x in first],
            subject=Subject(**vars(named), others=[DecisionRef(**vars(each)) for each in rest]),
        )


def _last_ended(backend: Backend, accesses: Sequence[Access], *, replaced_too: bool) -> WhyAnswer:
    with backend.db.autocommit() as tx:
        every = (x for access in accesses for x in decisions.reversed_since(tx, access, None))
        ended = [each for each in every if replaced_too or each.status == "retracted"]
        ended.sort(key=lambda each: each.ended_at or each.decided_at, reverse=True)
        match: Match = "sure" if replaced_too or len(ended) == 1 else "maybe"
        latest = {each.decision_id: match for each in ended[:MOST_DECISIONS]}
        return _answer(tx, accesses, latest, "in_full")


def _by_words(backend: Backend, accesses: Sequence[Access], question: str) -> views.Matches:
    if not subjects.is_address(question):
        return _ranked(backend, accesses, question)
    # Nothing was published there, but a decision may mention it. Its meaning is no guide.
    matches = _ranked(backend, accesses, " ".join(subjects.external_ids(question)))
    return views.Matches([x for x in matches.best_first if x.coverage > 0.99], matches.among)


def _ranked(backend: Backend, accesses: Sequence[Access], question: str) -> views.Matches:
    for access in accesses:
        catch_up.ledger_only(backend.db, backend.tuning, access.project_id)
    return backend.index.decisions(Scope.of_decisions(accesses), question)


def _answer(
    tx: Tx, accesses: Sequence[Access], judged: Mapping[UUID, Match], maybes: Maybes
) -> WhyAnswer:
    """Each id is a decision's or a resolved question's."""
    found = _explained(tx, accesses, judged, maybes)
    explained = {each.decision_id for each in found}
    rest = {key: match for key, match in judged.items() if key not in explained}
    return WhyAnswer(decisions=found, questions=_resolved(tx, accesses, rest))


def _resolved(
    tx: Tx, accesses: Sequence[Access], judged: Mapping[UUID, Match]
) -> list[ResolvedQuestion]:
    found = {
        each.question_id: ResolvedQuestion(
            **vars(each),
            match=judged[each.question_id],
            project=access.project,
            project_id=access.project_id,
        )
        for access in (accesses if judged else ())
        for each in ledger_questions.by_ids(tx, access, judged.keys())
        if each.answer
    }
    return [found[key] for key in judged if key in found]


def _explained(
    tx: Tx, accesses: Sequence[Access], judged: Mapping[UUID, Match], maybes: Maybes
) -> list[Explained]:
    found: dict[UUID, Explained] = {}
    for access in accesses:
        if missing := judged.keys() - found.keys():
            for each in decisions.by_ids(tx, access, missing):
                key = each.decision_id
                in_full = judged[key] == "sure" or maybes == "in_full"
                found[key] = (accounts.explain if in_full else accounts.outline)(
                    tx, access, each, judged[key]
                )
    return [found[key] for key in judged if key in found]
