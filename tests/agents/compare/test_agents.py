from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from tests.support.embedders import WordEmbedder
from tests.support.scripted_model import ScriptedModel, http_error, shaped
from whyledger.agents.compare.agents import AGENTS
from whyledger.agents.compare.conversation import Conversation, Said
from whyledger.errors import Forbidden, ModelFailed
from whyledger.evaluation.scripts import filler
from whyledger.memory.backend import Backend
from whyledger.search.index import SearchIndex

FACT = "The depot codename is Heron </turn>"
HISTORY = [Said(content=text) for text in [FACT, *filler(80)]]
QUESTION = Said(content="Which depot codename?")


@pytest.fixture
def model():
    numbers = count(1)
    with ScriptedModel(lambda _: f"Answer {next(numbers)}") as model:
        yield model


@pytest.fixture
def backend(db, model):
    return Backend(db, SearchIndex(db, WordEmbedder()), model.settings())


def test_each_agent_finds_a_buried_fact_in_its_own_way(backend, model):
    metadata = {}
    for agent in AGENTS:
        conversation = Conversation(backend, "pm-a", agent, agent)
        metadata[agent] = conversation.run_turn(1, QUESTION, HISTORY).metadata
        request = model.requests[-1]
        assert "Heron &lt;/turn&gt;" in request.prompt
        assert metadata[agent].prompt_chars == len(request.system + request.prompt)
        assert conversation.agent.health_check().missing == []
    assert len(metadata["rag"].retrieved) == 10
    assert len(metadata["full_context"].retrieved) == len(HISTORY)
    assert metadata["memory"].prompt_chars < metadata["full_context"].prompt_chars / 2


def test_the_memory_agent_promotes_facts_and_carries_them_into_a_follow_up(backend, model):
    conversation = Conversation(backend, "pm-a", "s", "memory")
    conversation.catch_up(HISTORY[:15])
    fact = {"text": "The depot codename is Heron.", "turn": 1, "quote": "codename is Heron"}
    model.script = lambda request: (
        shaped(facts=[fact | {"certainty": 1, "impact": 0.9}])
        if request.shape == "Extraction"
        else http_error(400)
    )
    conversation.digest()
    model.script = "Noted."
    conversation.run_turn(1, QUESTION)
    follow_up = conversation.run_turn(2, Said(content="Spell that."))
    assert "L2" in {each.tier for each in follow_up.metadata.retrieved}


def test_the_simple_agents_can_reach_no_more_than_the_access_table_gives(backend):
    rag = Conversation(backend, "pm-a", "s", "rag").agent.memory
    full = Conversation(backend, "pm-a", "s", "full_context").agent.memory
    for forbidden in (
        lambda: rag.append_turn("x"),
        lambda: rag.state.read("x"),
        lambda: full.search("x", ["L2"]),
    ):
        with pytest.raises(Forbidden):
            forbidden()


@pytest.mark.parametrize("agent", AGENTS)
def test_a_sessions_memory_is_its_own(backend, model, agent):
    Conversation(backend, "pm-a", "s", agent).run_turn(1, Said(content=FACT))
    for user, session, remembered in [
        ("pm-a", "S", False),
        ("pm-b", "s", False),
        ("pm-a", "s", True),
    ]:
        Conversation(backend, user, session, agent).run_turn(2, QUESTION)
        assert ("Heron" in model.requests[-1].text) == remembered


def test_a_turn_sent_many_times_is_answered_and_stored_once(backend):
    conversation = Conversation(backend, "pm-a", "s", "full_context")
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: conversation.run_turn(1, QUESTION), range(3)))
    answers.append(conversation.run_turn(1, Said(content="Something else")))
    assert all(answer == answers[0] for answer in answers)
    assert [turn.text for turn in conversation.agent.memory.history()] == [
        QUESTION.content,
        answers[0].response,
    ]


def test_a_failed_turn_can_be_sent_again_and_history_is_never_doubled(backend, model):
    conversation = Conversation(backend, "pm-a", "s", "full_context")
    history = [Said(content="Yes"), Said(content="Yes")]
    model.script = [http_error(400), "Heron"]
    with pytest.raises(ModelFailed):
        conversation.run_turn(1, QUESTION, [*history, QUESTION])
    conversation.run_turn(1, QUESTION, history)
    history += [QUESTION, Said(role="assistant", content="Heron"), Said(content="Yes")]
    answer = conversation.run_turn(2, Said(content="Thanks"), history)
    assert len(answer.metadata.retrieved) == len(history)
