"""The tools and the store, as a Strands agent uses them."""

import asyncio
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from strands import Agent
from strands.memory import AddMessagesContext, MemoryManager

from tests.support.memory import Project
from tests.support.scripted_model import call
from whyledger.ledger import events
from whyledger.memory.strands_store import WhyLedgerStore
from whyledger.memory.system import MemorySystem
from whyledger.memory.tools import memory_tools
from whyledger.memory.tuning import Tuning
from whyledger.models.chat import chat_model
from whyledger.sources.new_turns import NewTurn
from whyledger.workflows import maintenance

MANUAL = (Path(__file__).parents[3] / "docs" / "memory.md").read_text("utf-8")
SETS = ("unified", "tier", "feature", "scope")


@pytest.fixture
def use(project, model):
    """Calls a tool through a real agent, in a session, and gives the text of its result."""
    memory = MemorySystem.of_session(project.backend, project.session)
    agent = Agent(chat_model(model.settings()), tools=memory_tools(memory, *SETS))

    def use(name, status="success", **arguments):
        result = getattr(agent.tool, name)(**arguments)
        assert result["status"] == status, result
        return result["content"][0]["text"]

    return use


def id_in(text):
    return re.search(r"[0-9a-f-]{36}", text)[0]


def test_the_manual_lists_every_tool_and_setting_and_no_tool_takes_an_owner(project):
    for name in SETS:
        row = next(line for line in MANUAL.splitlines() if line.startswith(f"| `{name}`"))
        tools = memory_tools(project.memory, name)
        assert [tool.tool_name for tool in tools] == re.findall(r"`(\w+)`", row)[1:]
        taken = [p for tool in tools for p in tool.tool_spec["inputSchema"]["json"]["properties"]]
        assert not re.search("user|session|project|conversation|agent|self", " ".join(taken))
    assert all(f"`{name.upper()}`" in MANUAL for name in Tuning.model_fields)


def test_the_manuals_example_gives_another_agent_this_memory(
    project, model, database_url, monkeypatch, capsys
):
    Project(project.backend, "pm").decide("Go with Adyen", "Its fees are lower")
    model.script = lambda request: (
        request.results[0] if request.results else call("memory_query", query="Adyen")
    )
    monkeypatch.setenv("WHYLEDGER_DATABASE_URL", database_url)
    monkeypatch.setenv("WHYLEDGER_EMBEDDER", "none")
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], {})
    assert "Its fees are lower" in capsys.readouterr().out


def test_storing_picks_the_tier_and_shows_in_the_chat_without_its_text(project, use):
    fact = id_in(use("memory_store", text="The budget is 40,000"))
    use("memory_store", text="The budget might be discussed", certainty=0.4)
    use("memory_store", text="The budget is 50,000", corrects=fact)
    assert project.texts("L2") == ["The budget is 50,000"]
    assert project.texts("L1") == ["The budget might be discussed"]
    assert "50,000" in use("memory_query", query="budget")
    assert "50,000" not in use("memory_query", query="budget", as_of="2020-01-01")
    with project.db.autocommit() as tx:
        shown = events.after(tx, project.session.session_id, 0, 10)
    assert [event.operation for event in shown] == ["store"] * 3 + ["recall"] * 2
    assert "budget" not in str(shown)


def test_each_tier_has_its_tools(project, use):
    project.decide("Keep PAY-142 under 200 ms", kind="constraint")
    project.say("First words")
    use("l1_append_turn", text="A note")
    project.say("Last words")
    assert re.findall(r">(.+)</turn>", use("l1_get_recent_turns", limit=2)) == [
        "A note",
        "Last words",
    ]
    assert "too low" in use("l2_store_fact", text="Lunch", certainty=1, impact=0.1)
    use("l2_store_fact", text="Builds are slow", certainty=1, impact=0.7)
    assert "Builds" in use("l2_search_facts", query="slow")
    assert "Builds" not in use("l2_get_by_ciar", min_ciar=0.9)
    assert "needs a model" in use("extract_facts")
    assert "0 pending" in use("consolidate_session")
    assert "Builds" in use("l3_search_episodes", query="slow builds")
    assert "D-1 mentions PAY-142" in use("l3_query_graph", entity="PAY-142")
    maintenance.everything(project.backend)
    assert "200 ms" in use("l4_get_by_type", type="rule")
    assert "200 ms" in use("l4_search_knowledge", query="PAY-142")
    assert "<answer>[1]" in use("synthesize_knowledge", question="PAY-142")
    assert "Last words" in use("get_context_block", query="builds")


def test_ciar_is_explained_factor_by_factor(use):
    fact = id_in(use("l2_store_fact", text="Builds are slow", certainty=0.9, impact=0.8))
    use("ciar_mark_used", fact_ids=[fact])
    explained = json.loads(use("ciar_explain", fact_id=fact))
    calculated = json.loads(use("ciar_calculate", certainty=0.9, impact=0.8, accesses=1))
    assert explained == pytest.approx(calculated, abs=0.01)
    assert 'ciar="0.79"' in use("ciar_get_top_facts")


def test_the_workspace_and_the_scratchpad_have_tools(use):
    use("workspace_write", key="plan", value="a < b", version=0)
    assert use("workspace_read", key="plan") == '<value version="1">a &lt; b</value>'
    assert "read it again" in use("workspace_write", "error", key="plan", value="x", version=0)
    use("scratchpad_write", key="step", value="2")
    assert use("scratchpad_read", key="step") == "<value>2</value>"


def test_a_wrong_call_is_an_error_that_says_why(project, use):
    elsewhere = Project(project.backend, project.user_id, "Search")
    decision = elsewhere.decide("Use Stripe")
    elsewhere.find("Stripe")
    assert "no such item" in use("ciar_explain", "error", fact_id=str(decision.decision_id))
    assert "`id`" in use("ciar_explain", "error", fact_id="D-1")
    assert "between 1 and 50" in use("memory_query", "error", query="x", top_k=51)
    assert "NUL" in use("memory_store", "error", text="a\x00b")
    assert "between 0 and 1" in use("ciar_calculate", "error", certainty=2, impact=1)


def test_strands_memory_manager_recalls_from_the_store(project, model):
    store = WhyLedgerStore(project.memory)
    asyncio.run(store.add("Refunds take five days"))
    model.script = "Five days."
    Agent(chat_model(model.settings()), memory_manager=MemoryManager([store]))("Refunds?")
    assert "Refunds take five days" in model.requests[0].text
    assert not WhyLedgerStore(replace(project.memory, role="rag")).writable


def test_the_store_keeps_a_batch_once_and_without_what_was_injected(project):
    store = WhyLedgerStore(project.memory, extraction=True)
    messages = [
        {"role": "user", "content": [{"text": "<memory>Old news</memory>"}, {"text": "ok"}]},
        {"role": "assistant", "content": [{"text": "ok"}]},
    ]
    for _ in range(2):
        asyncio.run(store.add_messages(messages, AddMessagesContext([0, 1])))
    kept = [(turn.type, turn.text) for turn in project.memory.history()]
    assert kept == [("message", "ok"), ("reply", "ok")]


def test_a_query_gives_a_passage_around_a_hit_within_the_blocks_limit(project, use):
    texts = (
        ["Hm."] * 300 + ["Which region do we use?", "Frankfurt & <nowhere> else."] + ["OK"] * 300
    )
    project.memory.import_turns(
        [
            NewTurn(external_id=str(at), conversation="Hosting", speaker="Ana", text=text)
            for at, text in enumerate(texts)
        ]
    )
    shown = use("memory_query", query="remind me about our region before tomorrow's board call")
    assert '<source ref="S-1" title="Hosting">' in shown
    assert 'use?</turn>\n<turn speaker="Ana">Frankfurt &amp; &lt;nowhere&gt; else.' in shown
    assert len(shown) <= Tuning().block_chars
    assert use("memory_query", query="xqzv blorp") == "<memory></memory>"
