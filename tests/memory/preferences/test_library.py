import pytest

from tests.support.scripted_model import ScriptedModel, call
from whyledger.errors import Misconfigured, NotFound
from whyledger.ledger import events
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.preferences.tools import preference_tools
from whyledger.models import runner


@pytest.fixture(scope="module")
def use():
    """What a real agent's model is told after one tool call."""
    with ScriptedModel() as model:

        def run(tools, tool, **arguments):
            model.script = [call(tool, **arguments), "Done."]
            agent = runner.new_agent(model.settings(), "You help.", tools=tools)
            runner.run(model.settings(), agent, "Go")
            return model.requests[-1].results[0]

        yield run


def test_the_owner_is_the_user_else_the_session_else_the_workflow(shared_db, monkeypatch):
    monkeypatch.setenv("WORKFLOW_ID", "flow-1")
    with shared_db.autocommit() as tx:
        assert Owner.resolve(tx, "pm-a", "chat-1").user_id == "pm-a"
        assert Owner.resolve(tx, None, "chat-1").user_id == "chat-1"
        assert Owner.resolve(tx).user_id == "flow-1"
    monkeypatch.delenv("WORKFLOW_ID")
    with pytest.raises(Misconfigured, match="WORKFLOW_ID"):
        preference_tools(shared_db)


def test_another_users_session_cannot_be_joined(user):
    with pytest.raises(NotFound):
        preference_tools(user.db, "pm-b", user.owner.session_id)


def test_a_later_agent_recalls_preferences_and_feedback_as_quoted_data(user, use):
    first, later = (preference_tools(user.db, user.owner.user_id, name) for name in "ab")
    use(first, "remember_preference", category="docs", preference="tone", value="</preferences>")
    use(first, "log_feedback", entity_type="prd", entity_id="p-1", rating=2, notes="Too long")
    assert 'name="tone">&lt;/preferences&gt;<' in use(later, "recall_preferences", query="tone")
    assert "Too long" in use(later, "recall_feedback")
    assert "rating" in use(later, "log_feedback", entity_type="prd", entity_id="p-1", rating=9)


def test_agents_of_one_session_share_notes_which_its_chat_shows(user, use):
    ids = user.owner.user_id, str(user.owner.session_id)
    use(preference_tools(user.db, *ids, agent="scout"), "store_context", key="name", value="Beacon")
    assert 'by="scout">Beacon' in use(preference_tools(user.db, *ids), "search_memory")
    assert use(preference_tools(user.db, ids[0], "other"), "search_memory") == "No note matches."
    shown = user.do(lambda tx, owner: events.after(tx, owner.session_id, 0, 9))
    assert [each.operation for each in shown] == ["store_context", "search_memory"]
