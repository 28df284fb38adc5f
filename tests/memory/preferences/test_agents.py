"""What one agent's switches keep it from learning, and how long what it learned is kept."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from tests.support.memory import tables_holding
from whyledger.errors import Conflict
from whyledger.memory.preferences import feedback, retention, sharing, store
from whyledger.memory.preferences.places import usual_target

LONG_AGO = datetime(2001, 1, 1, tzinfo=UTC)


def as_agent(user, agent):
    return replace(user, owner=replace(user.owner, agent=agent, now=LONG_AGO))


def test_an_agents_own_retention_covers_its_rows_and_no_others(user):
    words = {agent: uuid4().hex for agent in ("orchestrator", "confluence", "jira")}
    for agent, word in words.items():
        as_agent(user, agent).do(feedback.log_feedback, "prd", "p-1", "negative", word)
        as_agent(user, agent).do(sharing.store_context, agent, word)
    user.by_id(store.learn, "style", f"Say {words['orchestrator']}")
    own = {"orchestrator": {"retention_days": 90}, "jira": {"retention_days": 7}}
    chosen = user.choose(agents=own).model_dump()["agents"]
    assert [chosen[agent].get("retention_days") for agent in words] == [90, None, 7]

    def left_after(days):
        with user.db.autocommit() as tx:
            mine = (LONG_AGO, user.owner.user_id)
            tx.run("UPDATE preferences SET used_at = %s WHERE user_id = %s", mine)
            retention.expire(tx, LONG_AGO + timedelta(days, 1))
        return [len(tables_holding(user.db, word)) for word in words.values()]

    assert left_after(7) == [3, 2, 0]
    assert left_after(30) == [3, 0, 0]
    user.choose(agents={"orchestrator": {"retention_days": None}})
    assert left_after(30) == [0, 0, 0]


def test_a_writer_without_long_term_memory_knows_no_usual_place(user):
    user.prefer("Confluence space: ENG")
    user.prefer("Jira project: PAY")
    user.choose(agents={"jira": {"long_term": False}})
    assert user.by_id(usual_target, "confluence") == {"space": "ENG"}
    assert user.by_id(usual_target, "jira") == {}


def test_an_agent_without_short_term_memory_neither_leaves_nor_finds_a_note(user):
    user.choose(agents={"research": {"short_term": False}})
    as_agent(user, "jira").do(sharing.store_context, "term", "handset")
    assert as_agent(user, "confluence").do(sharing.search_memory)
    assert not as_agent(user, "research").do(sharing.search_memory)
    with pytest.raises(Conflict, match="Short-term memory is off"):
        as_agent(user, "research").do(sharing.store_context, "term", "phone")
