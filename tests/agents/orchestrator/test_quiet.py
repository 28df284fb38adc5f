"""One receipt, one undo and one question a reply, and nothing out of reach."""

from hypothesis import given
from hypothesis import strategies as st

from tests.agents.orchestrator.test_conversation import doing, labels
from tests.agents.orchestrator.test_planted_instructions import bring, document
from tests.support.memory import tables_holding
from tests.support.scripted_model import call, calls
from whyledger.agents.orchestrator import free_text
from whyledger.agents.orchestrator.options import Ask, Decline
from whyledger.agents.orchestrator.replies import (
    controls,
    joined,
    limited,
    offering,
    question,
    saying,
)
from whyledger.ledger.choices import Offer
from whyledger.memory.system import MemorySystem

THREE = "Bill yearly because of cash flow. No invoices, nobody reads them. Launch by June."
ENTRIES = [
    {"summary": "Bill yearly", "reasoning": "because of cash flow"},
    {"summary": "No invoices", "reasoning": "nobody reads them"},
    {"summary": "Launch by June", "entry_type": "constraint"},
]


def test_a_message_of_several_decisions_has_one_receipt_and_one_undo(talk, model):
    model.script = doing(
        call("write_ledger", entries=ENTRIES[:2]), call("write_ledger", entries=ENTRIES[1:])
    )
    turn = talk.say(THREE)
    assert turn.reply == (
        "Noted.\n\nRecorded:\n\n- **D-1**: Bill yearly\n  - Why: because of cash flow\n"
        "- **D-2**: No invoices\n  - Why: nobody reads them\n- **D-3** (constraint): Launch by June"
    )
    assert labels(turn) == ["Undo all 3"]
    talk.say("/change D-2 Invoices on request")
    undone = talk.pick(turn, "Undo all")
    assert "Changed since, and so not undone: D-2" in undone.reply
    assert [each.ref for each in talk.in_force()] == ["D-4"]
    talk.pick(undone, "Put them back")
    assert [each.ref for each in talk.in_force()] == ["D-1", "D-3", "D-4"]


def test_a_repeat_records_nothing_and_an_undo_reopens_the_question_that_was_settled(talk, model):
    talk.say("/question How do we bill?")
    model.script = doing(call("write_ledger", entries=[ENTRIES[0] | {"ref": "Q-1"}, ENTRIES[1]]))
    turn = talk.say(THREE)
    assert "That resolves Q-1." in model.requests[-1].results[0]
    model.script = doing(call("write_ledger", entries=ENTRIES[:2]))
    again = talk.say(THREE)
    assert ("**D-2** is in force already" in again.reply, again.options) == (True, [])
    undone = talk.pick(turn, "Undo both")
    assert len(talk.context().open_questions) == 1
    talk.say("/restore D-2")
    talk.pick(undone, "Put them back")
    assert [each.ref for each in talk.in_force()] == ["D-1", "D-2"]
    assert talk.context().open_questions == []


def test_a_call_with_a_wrong_entry_records_none_and_a_second_try_needs_no_button(talk, model):
    loose = {"summary": "Customers prepay twelve months", "quote": "Bill yearly"}
    model.script = [
        call("write_ledger", entries=[ENTRIES[1], {"summary": "Bill yearly", "ref": "Q-9"}]),
        call("write_ledger", entries=[loose]),
        call("write_ledger", entries=[loose | {"summary": "Bill yearly"}]),
        "Noted.",
    ]
    assert labels(talk.say(THREE)) == ["Undo D-1"]
    assert [each.summary for each in talk.in_force()] == ["Bill yearly"]


def test_missing_reasons_are_asked_for_once_when_a_draft_starts(talk, model):
    for text in ("Bill yearly", "Use euros because of Lisbon", "No invoices"):
        talk.say(f"/decide {text}")
    drafting = talk.say("/draft prd Billing")
    assert drafting.reply.endswith("wait.\n\n- **D-1**: Bill yearly\n- **D-3**: No invoices")
    assert (drafting.options, talk.context().artifact_refs[0].status) == ([], "draft")
    assert "Why" not in talk.say("/draft spec Billing").reply
    for _ in range(6):
        talk.say("/status")
    reasons = [("D-1", "cash flow"), ("D-3", "nobody reads them")]
    entries = [{"entry_type": "reason", "ref": ref, "reasoning": why} for ref, why in reasons]
    model.script = doing(call("write_ledger", entries=entries))
    turn = talk.say("First one is cash flow, and invoices: nobody reads them")
    assert '<awaiting_reason ref="D-3">' in model.requests[0].text
    assert all(each.reasoning for each in talk.in_force())
    talk.pick(turn, "Undo both")
    assert [bool(each.reasoning) for each in talk.in_force()] == [False, True, False]


def test_one_button_confirms_a_change_and_then_revises(talk, model):
    talk.say("/decide Bill yearly")
    prd = document(talk, "# PRD\n\nWe bill yearly (D-1).\n")
    model.script = doing(
        call("request_revision", artifact_id=prd, feedback="Say monthly"),
        call("propose_change", ref="D-1", summary="Bill monthly", reasoning="churn"),
    )
    turn = talk.say("Make it monthly because churn, and update the PRD")
    assert labels(turn) == ["Replace D-1 and revise “PRD”", "Only replace D-1", "No, leave it"]
    twice = talk.say("Make it monthly because churn, and update the PRD")
    assert labels(talk.say("/open")) == labels(turn)
    assert talk.context().artifact_refs[0].status == "review"
    done = talk.pick(turn, "Replace D-1 and")
    assert [(each.summary, each.reasoning) for each in talk.in_force()] == [
        ("Bill monthly", "churn")
    ]
    assert talk.context().artifact_refs[0].status == "revision_requested"
    assert ("stale" in done.reply, labels(done)) == (False, ["Undo D-2"])
    assert "D-1 has changed since" in talk.pick(twice, "Replace D-1 and").reply
    assert "The revision of “PRD” stops" in talk.pick(done, "Undo D-2").reply


def test_a_reply_says_a_thing_once_and_adds_no_question_to_the_models_own(talk, model):
    talk.say("/decide Support PayPal")
    asked = "Is that for good?"
    model.script = [calls(call("write_ledger", summary="Do not support PayPal"), text=asked), asked]
    turn = talk.say("Do not support PayPal")
    assert (turn.reply.count("?"), labels(turn)) == (1, ["Undo D-2"])
    assert "D-2 may conflict with D-1" in turn.reply


def test_a_second_question_waits_and_an_unanswered_one_stays_in_reach(talk, model):
    talk.say("/decide Bill yearly")
    model.script = doing(
        call("offer_options", options=["Use euros", "Use dollars"]),
        call("propose_change", ref="D-1", summary="Bill monthly", reasoning="Okapi churn"),
    )
    first = talk.say("Monthly after all, Okapi churn. Which currency?")
    assert labels(first) == ["Replace D-1", "No, leave it"]
    talk.say("/status")
    again = talk.say("/open")
    assert {"Replace D-1", "Use euros"} <= set(labels(again))
    talk.pick(again, "Use euros")
    assert "Use euros" not in labels(talk.say("/open"))

    MemorySystem.of_project(talk.services.memory, talk.user_id, "Checkout").forget(first.turn_id)
    assert tables_holding(talk.db, "Okapi") == []


def test_a_question_that_was_held_back_follows_the_answer_to_the_first(talk, model):
    model.script = doing(
        call("offer_options", options=["Use euros", "Use dollars"]),
        call("offer_options", options=["Ship in May", "Ship in June"]),
    )
    second = talk.pick(talk.say("Which currency, and when?"), "Use euros")
    assert talk.pick(second, "Ship in May").options == []
    assert [each.summary for each in talk.in_force()] == ["Use euros", "Ship in May"]


OFFERS = st.lists(st.sampled_from([Offer("a", Ask(text="a")), Offer("n", Decline())]), min_size=1)
PARTS = st.one_of(
    OFFERS.map(lambda offers: question(saying("Which?"), *offers)),
    OFFERS.map(lambda offers: offering(*offers)),
    OFFERS.map(lambda offers: controls(*offers)),
)


@given(st.lists(PARTS, max_size=5), st.lists(PARTS, max_size=3))
def test_no_reply_shows_more_than_one_question_and_four_buttons_or_loses_one(first, second):
    earlier = limited(joined(first))
    reply = earlier + limited(joined(second), earlier)
    shown = [each for each in reply.choices if not each.held]
    assert reply.text.count("Which?") == sum(bool(each.asked) for each in shown) <= 1
    assert sum(len(each.offers) for each in shown if not each.listed) <= 4
    assert all(each.asked and "/open" in reply.text for each in reply.choices if each.held)

    def acting(whole):
        return [[x for x in each.offers if x.label == "a"] for each in whole.choices]

    assert acting(reply) == acting(joined(first + second))


def test_the_model_reads_a_whole_source_a_section_and_what_is_open(talk, model):
    talk.say("/question Who signs?")
    bring(talk)
    prd = document(
        talk,
        "# PRD\n\n## Goals\n\nFewer calls.\n\n### Later\n\nNone.\n\n## Risks\n\nFraud. [Gap: odds]",
    )
    reads = [
        {"what": "s1"},
        {"what": prd, "section": "goals"},
        {"what": prd, "section": "Pricing"},
        *({"what": each} for each in ("open", "Sources", "changes", "proposals", "questions")),
    ]
    model.script = doing(*(call("read", **each) for each in reads))
    assert talk.say("Look around").status == "done"
    source, goals, missing, waiting, sources, changes, proposals, _ = model.requests[1].results
    assert '<said speaker="Ann">Refunds take too long.' in source
    assert ("None." in goals, "Fraud" in goals) == (True, False)
    assert "It has: PRD; Goals; Later; Risks" in missing
    assert ("Who signs?" in waiting, "waits for review" in waiting) == (True, True)
    assert f'<gaps artifact_id="{prd}" count="1"' in waiting
    assert ('ref="S-1"' in sources, "Q-1" in changes, proposals) == (True, True, "There is none.")


def test_the_tools_and_instructions_are_the_same_for_every_turn_and_user(talk, model):
    talk.say("Hello")
    talk.say("/decide Bill yearly")
    type(talk)(talk.services, "pm-b", "Other").say("Hello again")
    talk.say("Why yearly?")
    assert len({(each.system, str(each.tools)) for each in model.requests}) == 1


def test_with_no_model_a_paragraph_is_offered_sentence_by_sentence(chat):
    turn = chat.say("We bill yearly. That's because of cash flow. Launch by June. Who signs?")
    assert labels(turn)[-2:] == ["Record 2 as an open question", "Record 3 as an open question"]
    chat.pick(turn, "Record 2 as a constraint")
    chat.pick(turn, "Record 1 as a decision")
    assert [(x.kind, x.summary, x.reasoning) for x in chat.in_force()] == [
        ("constraint", "Launch by June.", None),
        ("decision", "We bill yearly", "because of cash flow."),
    ]


def test_sentences_are_found_in_text_as_people_paste_it():
    pasted = (
        "\ufeff# Notes\r\n\r\nDecided today:\r\n- cap is 1.5k, e.g. for Dr. Lee's clinic\r\n"
        "2) no SMS. email only!\r\n\r\n"
        "Refunds go back to the original card within five working days of\r\nthe return."
    )
    assert free_text.sentences(pasted) == [
        "cap is 1.5k, e.g. for Dr. Lee's clinic",
        "no SMS.",
        "email only!",
        "Refunds go back to the original card within five working days of the return.",
    ]
