"""Questions in the chat, with no model."""

import pytest

from tests.support.chat import Chat
from whyledger.actions import erasure, sources
from whyledger.agents.orchestrator.why import asking
from whyledger.projects.access import access_to


def labels(turn):
    return [option.label for option in turn.options]


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("so why push", True),
        ("Push, really?!", True),
        ("what did we decide about push", True),
        ("PAY-12", True),
        ("When a payment fails, retry twice", False),
        ("That is why we ship in May", False),
    ],
)
def test_a_question_is_known_by_its_form(text, asked):
    assert asking.is_question(text) is asked


def test_a_question_is_answered_with_no_command_and_can_be_kept_open(chat):
    chat.say("/decide Deliver by push because inboxes go unread")
    answered = chat.say("Why push?")
    assert "- Why: inboxes go unread" in answered.reply
    assert "recorded by you" in answered.reply
    assert labels(answered) == labels(chat.say("PAY-12")) == []
    unanswered = chat.say("Who pays for the pilot?")
    assert "Nothing is recorded" in unanswered.reply
    assert labels(unanswered) == ["Record as an open question"]
    chat.pick(unanswered, "Record as an open question")
    assert [each.text for each in chat.context().open_questions] == ["Who pays for the pilot?"]


def test_it_means_the_decision_of_the_last_reply(chat):
    for text in ("/decide Sell gift cards", "/decide Print vouchers", "/retract D-2 because ink"):
        chat.say(text)
    chat.say("/retract D-1 because fraud doubled")
    reply = chat.say("why did we drop it?").reply
    assert reply.startswith("**D-1** (retracted): Sell gift cards\n\n- Why it was retracted: fraud")
    assert "ink" not in reply


def test_what_was_only_discussed_is_shown_can_be_recorded_and_goes_with_its_source(
    chat, bring_meeting
):
    source_id = bring_meeting(chat).source_id
    discussed = chat.say("why are lockers frightening?")
    assert "No decision is recorded" in discussed.reply
    assert "**Raj:** The lockers frightened the insurer." in discussed.reply
    assert f"(whyledger:record/{source_id}/" in chat.events("reply")[-1].on_page.text
    chat.pick(discussed, "Record as a decision")
    (decision,) = chat.in_force()
    assert (decision.source.source_id, decision.decided_by) == (source_id, "Raj")
    assert "Said in S-1 “Depot”" in chat.say("/why D-1").reply

    with chat.db.transaction() as tx:
        sources.forget(tx, access_to(tx, chat.user_id, chat.project_id), source_id, confirm=True)
    after = chat.turn(discussed.turn_id)
    assert not any(word in after.reply + str(labels(after)) for word in ("insurer", "Raj", "Depot"))


@pytest.mark.parametrize("ending", ["session", "project", "membership"])
def test_another_project_answers_under_its_name_while_the_pm_may_read_it(chat, ending):
    billing = Chat(chat.services, project="Billing")
    billing.say("/decide Bill yearly because cash funds hiring")
    assert "cash" not in Chat(chat.services, "pm-b").say("why yearly?").reply
    answered = chat.say("why yearly?")
    assert "In your project “Billing”" in answered.reply
    assert "cash funds hiring" in answered.reply
    with chat.db.transaction() as tx:
        if ending == "session":
            erasure.erase_session(tx, chat.user_id, billing.session_id, confirm=True)
        elif ending == "project":
            erasure.erase_project(tx, access_to(tx, chat.user_id, billing.project_id), confirm=True)
        else:
            tx.run("DELETE FROM project_members WHERE project_id = %s", (billing.project_id,))
    assert not any(x in chat.turn(answered.turn_id).reply for x in ("cash", "Bill"))
    assert not chat.sql("SELECT text FROM excerpts WHERE text ~ 'cash|Bill'")


def test_the_answer_to_a_question_is_found_while_it_is_resolved(chat):
    chat.say("/question Who pays for the pilot?")
    assert "Nothing is recorded" in chat.say("/why pilot").reply
    chat.say("/resolve Q-1 Marketing, from its events budget")
    for asked in ("who pays for the pilot?", "why marketing?", "/why q-1"):
        assert chat.say(asked).reply == (
            "**Q-1** (resolved question): Who pays for the pilot?\n"
            "- Answer: Marketing, from its events budget"
        )
    chat.say("/reopen Q-1")
    assert "Nothing is recorded" in chat.say("why marketing?").reply


def test_a_question_leads_to_the_decision_that_answers_it_until_that_is_undone(chat):
    chat.say("/question Who pays for the pilot?")
    chat.pick(chat.say("/resolve Q-1 Marketing funds it"), "Record")
    assert chat.say("/why pilot").reply.startswith(
        "**D-1** (decision): Who pays for the pilot? Marketing funds it"
    )
    chat.say("/undo")
    assert chat.say("/why pilot").reply.startswith("**Q-1** (resolved question)")


@pytest.mark.parametrize("project", ["Billing", None])
def test_an_answer_that_was_shown_is_erased_with_its_question(chat, project):
    other = Chat(chat.services, project=project or str(chat.project_id))
    other.say("/question Who pays for the pilot?")
    other.say("/resolve Q-1 Marketing")
    shown = chat.say("/why pilot")
    assert "Answer: Marketing" in shown.reply
    with chat.db.transaction() as tx:
        erasure.erase_session(tx, chat.user_id, other.session_id, confirm=True)
    assert not any(word in chat.turn(shown.turn_id).reply for word in ("Marketing", "pays"))
    assert not chat.sql("SELECT text FROM search_items WHERE text ~ 'Marketing|pays'")


def test_what_was_replaced_is_told_though_the_decision_between_was_erased(chat):
    between = Chat(chat.services, project=str(chat.project_id))
    chat.say("/decide Host in Dublin")
    between.say("/change D-1 Host in Frankfurt")
    chat.say("/change D-2 Host in Zurich")
    with chat.db.transaction() as tx:
        erasure.erase_session(tx, chat.user_id, between.session_id, confirm=True)
    reply = chat.say("why Dublin?").reply
    assert reply.startswith("**D-3**")
    assert "Replaced D-1" in reply


def test_a_reason_that_was_spoken_is_recorded_as_the_reason(chat, bring_meeting):
    bring_meeting(chat, "Ana: Where first?\nRaj: Spain, because the reseller is ready.\nAna: Fine.")
    chat.pick(chat.say("why Spain?"), "Record as a decision")
    (decision,) = chat.in_force()
    assert (decision.summary, decision.reasoning) == ("Spain", "the reseller is ready.")
