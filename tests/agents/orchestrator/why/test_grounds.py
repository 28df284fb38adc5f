"""A model answers from what was found, and code checks that it did."""

from tests.support.scripted_model import call
from whyledger.agents.orchestrator.why.grounds import NOT_BORNE_OUT

DECISION = "/decide Deliver by push because only fifteen of 1200 open their inbox"


def test_an_answer_stands_only_if_the_record_bears_it_out(talk, model):
    talk.say(DECISION)
    for prose in (
        "Only 15 of 1,200 read email (D-1).",
        "Few “open their inbox” (D-1).",
    ):
        model.script = prose
        assert talk.say("Why push?").reply == prose
    for prose in (
        "Push is cheaper.",
        "Push is cheaper (D-1, D-44).",
        "Few read email (D-1). It saves 37%.",
        "Ana said “email is dead” (D-1).",
    ):
        model.script = prose
        reply = talk.say("Why push?").reply
        assert reply.startswith(NOT_BORNE_OUT)
        assert "- Why: only fifteen" in reply
    assert "only fifteen" in model.requests[0].text.partition("<found>")[2]
    assert talk.events("text") == []


def test_an_answer_with_nothing_behind_it_says_so(talk, model):
    model.script = "Green is calming."
    assert "Nothing is recorded" in talk.say("Why is the logo green?").reply
    assert talk.say("What is a calming colour?").reply == "Green is calming."


def test_what_the_tool_finds_is_checked_and_linked_too(talk, model, bring_meeting):
    bring_meeting(talk)
    model.script = [call("read", what="lockers insurer"), "The insurer objected (S-1)."]
    turn = talk.say("Remind me about the parcel boxes.")
    assert "> **Raj:** The lockers frightened the insurer." in turn.reply
    assert turn.options[0].label.startswith("Record as a decision")
