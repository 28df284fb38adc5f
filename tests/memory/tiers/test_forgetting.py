from datetime import UTC, datetime

import pytest

from tests.support.memory import tables_holding
from whyledger.actions.proposals import Confirmation, confirm
from whyledger.errors import NotFound
from whyledger.ledger import events
from whyledger.ledger.parts import phrase
from whyledger.ledger.quotes import excerpt
from whyledger.memory.items import NewFact
from whyledger.memory.system import MemorySystem
from whyledger.sources.new_turns import NewTurn
from whyledger.workflows import maintenance


def test_forgetting_a_sessions_turn_blanks_the_chat_and_takes_what_it_stored(project):
    def store(turn_id):
        memory = MemorySystem.of_session(project.backend, project.session, turn_id)
        memory.store_fact(NewFact(text="Zanzibar is to be bought"))

    turn_id = project.say("We buy Zanzibar", reply="So, Zanzibar.", during=store)
    project.memory.forget(turn_id)
    assert tables_holding(project.db, "Zanzibar") == []
    with project.db.autocommit() as tx:
        shown = events.after(tx, project.session.session_id, 0, 10)
    assert [event.text for event in shown] == ["[forgotten]", "[forgotten]"]
    with pytest.raises(NotFound):
        project.memory.forget(turn_id)


def test_a_forgotten_fact_is_not_extracted_or_stored_again(smart, engines):
    engines.facts = {"slow": {"text": "The sandbox is slow"}}
    smart.hear("It is slow")
    maintenance.everything(smart.backend)
    smart.memory.forget(smart.all("L2")[0].id)
    smart.hear("Still slow")
    maintenance.everything(smart.backend)
    assert [len(smart.all(tier)) for tier in ("L1", "L2", "L3", "L4")] == [2, 0, 0, 0]
    assert smart.memory.store_fact(NewFact(text="The sandbox is slow")).outcome == "forgotten"


@pytest.mark.parametrize("tier", ["L3", "L4"])
def test_a_forgotten_episode_or_rule_is_not_made_again(project, tier):
    project.decide("Stay under 200 ms", kind="constraint")
    maintenance.everything(project.backend)
    project.memory.forget(project.all(tier)[0].id)
    project.decide("Use Stripe")
    maintenance.everything(project.backend)
    assert "200 ms" not in "".join(project.texts(tier))
    assert "Stripe" in "".join(project.texts(tier))


def test_a_fact_that_another_turn_repeats_is_learned_again_from_that_one(smart, engines):
    engines.facts = {"slow": {"text": "The sandbox is slow"}}
    smart.hear("It is slow", "Still slow")
    maintenance.work(smart.backend)
    smart.memory.forget(smart.all("L1")[0].id)
    maintenance.work(smart.backend)
    assert [source.external_id for source in smart.all("L2")[0].sources] == ["Still slow"]


def test_a_job_commits_nothing_from_a_source_forgotten_while_it_ran(smart, engines, model):
    engines.facts = {"Zanzibar": {}, "slow": {}}
    smart.hear("We buy Zanzibar", "The sandbox is slow")

    def forgets_meanwhile(request):
        smart.memory.forget(smart.all("L1")[0].id)
        return engines(request)

    model.script = [forgets_meanwhile, engines]
    maintenance.work(smart.backend)
    assert smart.texts("L2") == ["The sandbox is slow"]
    assert tables_holding(smart.db, "Zanzibar") == []


def test_erasing_a_session_leaves_none_of_its_text_and_all_of_the_rest(smart, engines):
    engines.facts = {"Zanzibar": {}}
    engines.decisions = {"by bank": {}}
    engines.relations = [("Zanzibar", "is", "secret")]
    smart.decide("Use Stripe", session=smart.open_session())
    smart.say("Zanzibar is secret")
    smart.decide("Buy Zanzibar", scope="Zanzibar deal", kind="constraint")
    smart.document("# Zanzibar\n\nAll about Zanzibar.", title="Zanzibar plan")
    memory = MemorySystem.of_session(smart.backend, smart.session)
    memory.workspace.write("deal", "Zanzibar")
    memory.state.write("deal", "Zanzibar")
    memory.append_turn("A note on Zanzibar", from_agent=True)
    smart.hear("We pay by bank")
    maintenance.everything(smart.backend)
    (proposal,) = smart.proposals()
    edits = Confirmation(session_id=smart.session.session_id, reasoning="For Zanzibar")
    smart.do(confirm, proposal.proposal_id, edits)
    memory.synthesize("Zanzibar")
    smart.say("Zanzibar, not yet remembered")
    assert {"memory_relations", "memory_syntheses"} < set(tables_holding(smart.db, "Zanzibar"))

    smart.erase()
    assert tables_holding(smart.db, "Zanzibar") == []
    assert maintenance.everything(smart.backend).model_dump() == {"pending": 0, "failed": 0}
    assert tables_holding(smart.db, "Zanzibar") == []
    assert smart.texts("L3") == ["In short: Use Stripe"]


def test_a_forgotten_turn_survives_in_no_summary_index_or_dump(smart, engines):
    engines.facts = {"Zanzibar": {}, "sandbox": {}}
    engines.decisions = {"buy Zanzibar": {}}
    engines.relations = [("Zanzibar", "is bought by", "Finance")]
    secret = NewTurn(external_id="7", conversation="board", text="Finance will buy Zanzibar")
    smart.memory.import_turns([secret])
    smart.hear("The sandbox is slow", at=datetime.now(UTC))
    maintenance.everything(smart.backend)
    smart.memory.synthesize("Who will buy it, Finance?")
    found = excerpt(secret.text, smart.memory.search("Zanzibar", ["L1"]).items[0].id)
    smart.say("/recall finance", reply=phrase("I found: {}", found))
    assert len(tables_holding(smart.db, "Zanzibar")) == 5

    smart.memory.forget(smart.memory.search("Zanzibar", ["L1"]).items[0].id)
    assert tables_holding(smart.db, "Zanzibar") == []
    assert smart.memory.import_turns([secret]).skipped == 1
    maintenance.everything(smart.backend)
    assert tables_holding(smart.db, "Zanzibar") == []
    assert "Zanzibar" not in str(smart.find("Zanzibar"))
    assert smart.texts("L3") == ["In short: The sandbox is slow"]
