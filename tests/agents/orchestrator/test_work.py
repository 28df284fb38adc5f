"""Tags on drafts, answers to questions and status updates, in the chat."""

from datetime import UTC, datetime

import pytest

from whyledger.actions import decisions, reports
from whyledger.actions.decisions import NewDecision
from whyledger.artifacts import store
from whyledger.ledger import questions
from whyledger.ledger.project_ledger import Actor
from whyledger.projects.access import access_to


def ask(chat, read):
    with chat.db.transaction() as tx:
        return read(tx, access_to(tx, chat.user_id, chat.project_id))


def decide(chat, summary, **fields):
    new = NewDecision(summary=summary, **fields)
    return ask(chat, lambda tx, access: decisions.record(tx, Actor(access), new))


def test_a_tag_that_no_decision_has_is_asked_about_before_anything_is_drafted(chat):
    decide(chat, "Retry three times", tags=["dunning"])
    asked = chat.say("/draft prd #Duning Late payers")
    assert "No decision is tagged" in asked.reply
    assert ask(chat, store.all_in) == []
    chat.pick(asked, "Draft it for #dunning")
    chat.say("/draft log #DUNNING")
    chat.say("/draft prd #1 priority")
    assert [(x.artifact_type, x.title, x.tags) for x in ask(chat, store.all_in)] == [
        ("prd", "Late payers", ["dunning"]),
        ("decision_log", "Checkout log on dunning", ["dunning"]),
        ("prd", "#1 priority", []),
    ]


@pytest.mark.parametrize(
    ("answer", "summary"),
    [
        ("No weekend retries", "No weekend retries"),
        ("No, weekdays only", "Retry on weekends? No, weekdays only"),
        ("never", "Retry on weekends? never"),
    ],
)
def test_an_answer_is_kept_at_once_and_its_decision_keeps_the_question(chat, answer, summary):
    chat.say("/question #dunning Retry on weekends?")
    resolved = chat.say(f"/resolve Q-1 {answer}")
    assert ask(chat, questions.all_in)[0].answer == answer
    assert "Reopen it" in chat.say("/resolve Q-1 Something else").reply
    chat.pick(resolved, "Record the answer")
    (decision,), (question,) = chat.in_force(), ask(chat, questions.all_in)
    assert (decision.summary, decision.tags) == (summary, ["dunning"])
    assert (question.decision_id, question.answer) == (decision.decision_id, answer)
    assert "It answers Q-1: Retry on weekends?" in chat.say("/why D-1").reply
    for _ in range(2):
        assert "is open again" in chat.say("/reopen q1").reply
    assert [each.ref for each in chat.context().open_questions] == ["Q-1"]


def test_an_update_tells_what_came_of_its_time_and_what_is_open(chat):
    decide(chat, "Bill monthly")
    stripe, annual = decide(chat, "Use Stripe Billing"), decide(chat, "Offer annual plans")
    start = datetime.now(UTC)
    decide(chat, "Use Chargebee", reasoning="Proration", supersedes=stripe.decision_id)
    for text in (
        f"/retract {annual.ref} because Legal vetoed it",
        "/decide Accept cheques",
        "/undo",
        "/question Who signs off?",
        "/question Which currencies?",
        "/resolve Q-2 Euros only",
        f"/update {start.isoformat()}",
    ):
        assert chat.say(text).status == "done"
    text = ask(chat, lambda tx, access: reports.write(tx, store.all_in(tx, access)[0])[0].content)
    for words in ("Replaced by D-4", "Proration", "Legal vetoed", "Euros only", "Who signs off?"):
        assert words in text
    assert ("monthly" in text, "cheques" in text, text.count("Chargebee")) == (False, False, 1)
    assert "2 weeks" in chat.say("/update a while").reply
    assert "in the future" in chat.say("/update 2199-01-01").reply
