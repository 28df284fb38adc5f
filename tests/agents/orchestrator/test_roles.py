"""A role holds in commands, buttons and the model's tools."""

import pytest

from tests.support.chat import Chat
from tests.support.scripted_model import call, calls
from whyledger.agents.orchestrator.commands.table import COMMANDS
from whyledger.projects import members

SAID = "We ship on Fridays because support is in"


def joined(chat, role):
    with chat.db.transaction() as tx:
        members.admit(tx, chat.project_id, role, role)
    return Chat(chat.services, role, str(chat.project_id))


def changes(chat):
    return chat.sql("SELECT change_num FROM projects"), chat.sql("SELECT summary FROM proposals")


def test_no_command_of_a_viewer_changes_the_project_or_offers_to(chat):
    for text in ("/decide Push only", "/decide Bill yearly", "/question Which cities?"):
        chat.say(text)
    viewer, before = joined(chat, "viewer"), changes(chat)
    for name, command in COMMANDS.items():
        usage = command.usage.replace("D-7", "D-1").replace("D-3", "D-2").replace("Q-2", "Q-1")
        usage = usage.replace("DAY", "march").replace("SCOPE", "timeline")
        turn = viewer.say("/draft prd Plan" if name == "draft" else usage)
        assert name == "research" or turn.status == "done"
        assert name == "prefer" or not turn.options, name
    assert not viewer.say(SAID).options
    refusal = viewer.say(f"/decide {SAID}").reply
    assert "needs the role editor, and yours in this project is viewer" in refusal
    assert changes(chat) == before


def test_a_reviewer_proposes_by_command_or_by_button(chat):
    reviewer = joined(chat, "reviewer")
    assert "/propose" in reviewer.say(f"/decide {SAID}").reply
    offered = reviewer.say(SAID)
    assert [each.label for each in offered.options] == [
        "Propose as a decision",
        "Record as an open question",
    ]
    assert "Proposed" in reviewer.pick(offered, "Propose").reply
    reviewer.say(f"/propose {SAID}")
    reviewer.pick(reviewer.say("/choose Push | Email"), "Propose: Push")
    assert changes(chat) == ([0], ["We ship on Fridays", "Push"])


@pytest.mark.parametrize("role", ["viewer", "reviewer"])
def test_a_model_does_no_more_than_the_person_may_and_code_says_so(talk, model, role):
    member = joined(talk, role)
    entry = {"summary": "We ship on Fridays", "quote": "We ship on Fridays"}
    draft = call("start_draft", artifact_type="prd", title="Plan")
    model.script = [calls(call("write_ledger", entries=[entry]), draft), "All done!"]
    turn = member.say(SAID)
    assert f"As a {role}" in turn.reply
    assert "The writer was not started" in turn.reply
    assert changes(talk) == ([0], [])
    if role == "reviewer":
        member.pick(turn, "Propose it")
        assert changes(talk) == ([0], ["We ship on Fridays"])
    else:
        assert not turn.options
