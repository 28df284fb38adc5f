"""Each switch and strategy, seen in what the model is really sent."""

from dataclasses import dataclass
from uuid import UUID

import pytest

from tests.support.memory import Engines
from tests.support.pm import PM, eventually
from tests.support.scripted_model import ScriptedModel, call, shaped
from whyledger.db.paging import Window
from whyledger.memory.items import NewFact
from whyledger.memory.preferences import sharing
from whyledger.memory.preferences.owner import Owner
from whyledger.memory.system import MemorySystem

PRD = "# Pagers\n\n## Channels\n\nPush.\n"
TASK = "Night staff pagers"
MARKS = {
    "preference": "Spell out acronyms",
    "feedback": "Far too long",
    "note": "Lantern",
    "turn": "Zebra pagers wake the night staff",
    "episode": "In short: Night staff carry pagers",
}
OFF = {"long_term": False, "short_term": False}
ON = {"long_term": True, "short_term": True}
CASES = {
    "semantic": ({}, {"strategy": "semantic"}, {"preference", "note", "turn", "episode"}),
    "summary": ({}, {"strategy": "summary"}, {"preference", "note", "episode"}),
    "user preference": ({}, {"strategy": "user_preference"}, {"preference", "note", "feedback"}),
    "short-term only": ({}, {"long_term": False}, {"note"}),
    "off": ({}, OFF, set()),
    "the user's long-term off": ({"long_term": False}, {}, {"note"}),
    "the user's memory off": (OFF, {}, set()),
}


@dataclass
class Script:
    """`first` is a tool call that an agent makes before it answers."""

    first: object = None

    def __call__(self, request):
        if self.first and self.first.calls[0].name in request.tools and not request.results:
            return self.first
        if "search_memory" in request.tools and request.shape:
            return shaped(answer="Nothing more is known.", findings=[])
        return Engines()(request) if request.shape else PRD


@dataclass
class World:
    model: ScriptedModel
    db: object
    pm: PM
    memory: MemorySystem

    def session(self, user=None, agent="orchestrator", choices=None):
        """A new session that holds one note, under these settings."""
        self.pm.put("/api/settings", **ON, agents=self.pm.get("/api/settings")["suggested"])
        session = self.pm.session()
        with self.db.transaction() as tx:
            sharing.store_context(tx, Owner(self.pm.user_id, UUID(session)), "name", "Lantern")
        own = ON | {"strategy": "semantic"} | choices if choices is not None else {}
        self.pm.put("/api/settings", **user or {}, agents={agent: own})
        self.model.script = Script()
        return session

    def sent(self, holding):
        return [each for each in self.model.requests if holding in each.prompt][-1]

    def marks(self, holding):
        return {name for name, mark in MARKS.items() if mark in self.sent(holding).text}


@pytest.fixture(scope="module")
def world(new_stack):
    with ScriptedModel(Script()) as model, new_stack(model=model.env["WHYLEDGER_MODEL"]) as stack:
        pm = stack.pm()
        pm.post("/api/preferences", 201, value=MARKS["preference"])
        pm.act(pm.artifact(pm.session(), PRD), "review", action="reject", feedback="Far too long")
        memory = MemorySystem.of_project(stack.services.memory, pm.user_id, "Alerts")
        memory.append_turn(MARKS["turn"], speaker="Engineer")
        memory.store_fact(NewFact(text="Night staff carry pagers"))
        memory.digest()
        eventually(lambda: memory.listed(["L3"], Window()).items)
        yield World(model, stack.services.db, pm, memory)


@pytest.mark.parametrize(("user", "choices", "given"), CASES.values(), ids=CASES)
def test_a_writer_is_given_what_the_settings_allow_but_never_a_chat(world, user, choices, given):
    session = world.session(user, "confluence", choices)
    assert world.pm.artifact(session, title=TASK)["status"] == "review"
    assert world.marks("<task>") == given - {"turn", "episode"}


@pytest.mark.parametrize(("user", "choices", "given"), CASES.values(), ids=CASES)
def test_the_orchestrator_is_given_what_the_settings_allow(
    world, monkeypatch, user, choices, given
):
    monkeypatch.setenv("WHYLEDGER_PROMPT_TOOLS", "all")
    session = world.session(user, "orchestrator", choices)
    world.pm.say(session, "/recall xylophone")
    assert world.pm.say(session, f"{TASK}?")["status"] == "done"
    request = world.sent(f"{TASK}?")
    assert world.marks(f"{TASK}?") == given
    assert ("xylophone" in request.text) == ("search_memory" in request.tools) == ("note" in given)
    for tool in ("memory_query", "recall_preferences"):
        assert (tool in request.tools) == ("preference" in given)


@pytest.mark.parametrize(
    ("user", "choices", "given"),
    [
        ({}, None, {"note"}),
        ({}, {"strategy": "summary"}, {"note", "preference", "episode"}),
        ({}, {}, {"note", "turn", "preference", "episode"}),
        ({}, OFF, set()),
        ({"long_term": False}, None, {"note"}),
    ],
)
def test_research_is_given_what_the_settings_allow(world, user, choices, given):
    session = world.session(user, "research", choices)
    assert world.pm.say(session, f"/research {TASK}")["status"] == "done"
    assert world.marks("<question>") == given


@pytest.mark.parametrize(("choices", "shared"), [({}, True), (OFF, False)])
def test_a_note_that_one_child_returns_reaches_the_next(world, choices, shared):
    session = world.session({}, "confluence", choices)
    world.model.script = Script(call("store_context", key="term", value="Say handset"))
    world.pm.artifact(session, title=TASK)
    world.model.script = Script()
    world.pm.say(session, "/research Anything else")
    assert ("Say handset" in world.sent("Anything else").text) == shared
    details = [each["detail"] for each in world.pm.events(session, "memory")]
    assert ("A note was left by confluence" in details) == shared


@pytest.mark.parametrize("learns", [True, False])
def test_only_with_long_term_memory_is_a_chat_read_for_facts(world, learns):
    session = world.session({}, "orchestrator", {"long_term": learns})
    said = f"Our depot opens at dawn, {learns}"
    world.pm.say(session, said)
    world.pm.post(f"/api/sessions/{session}/complete")
    world.memory.digest(consolidate=False)
    eventually(lambda: world.pm.get("/api/memory/status")["pending"] == 0)
    read = [each for each in world.model.requests if each.shape == "Extraction"]
    assert any(said in each.text for each in read) == learns


def test_only_a_writer_with_long_term_memory_learns_from_reviews(pm):
    pm.put("/api/settings", agents={"jira": {"long_term": False}})
    for kind in ("prd", "epic"):
        pm.act(pm.document(PRD, kind), "review", action="reject", feedback=f"A dull {kind}")
    assert [each["notes"] for each in pm.items("/api/feedback")] == ["A dull prd"]
