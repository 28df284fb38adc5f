"""A second member finds what is the project's, and nothing that came from another's chat."""

import json

import pytest

from tests.support.memory import Project, context_block, on
from whyledger.actions.proposals import dismiss
from whyledger.answers.export import files_of
from whyledger.errors import Forbidden, NotFound
from whyledger.memory import store
from whyledger.memory.items import TIERS, NewFact
from whyledger.memory.system import MemorySystem
from whyledger.workflows import maintenance

ALL = [*TIERS, "document"]


def join(project, role="editor"):
    project_id = project.memory.project_id
    with project.db.autocommit() as tx:
        tx.run("INSERT INTO project_members VALUES (%s, 'pm-b', %s)", (project_id, role))
    return Project(project.backend, "pm-b", str(project_id))


def remove(member):
    with member.db.autocommit() as tx:
        tx.run("DELETE FROM project_members WHERE user_id = %s", (member.user_id,))


def exported(member):
    with member.db.transaction() as tx:
        return {path.as_posix(): text for path, text in files_of(tx, member.user_id)}


@pytest.fixture
def first(smart, engines):
    """Everything private says Walrus, and everything shared says Heron."""
    engines.facts = {"Walrus": {}, "Heron": {}}
    engines.relations = [("Walrus", "delays", "launch"), ("Heron", "leads", "launch")]
    smart.say(
        "The Walrus deal delays the launch",
        during=lambda turn_id: smart.decide("Launch with Heron", turn_id=turn_id),
    )
    smart.hear("Heron leads the launch")
    smart.document("# Launch\n\nHeron is the launch partner.")
    smart.memory.append_turn("Walrus, said to another agent before the launch")
    smart.memory.store_fact(NewFact(text="An agent heard of a Walrus launch budget"))
    smart.memory.workspace.write("plan", "Walrus plan")
    maintenance.everything(smart.backend)
    smart.memory.synthesize("Walrus launch")
    return smart


def test_a_member_finds_what_is_shared_in_every_tier_and_nothing_private(first):
    second = join(first)
    mine = first.memory.search("launch", ALL, 50).items
    private = [item for item in mine if item.private_to]
    assert {item.tier for item in private} == set(TIERS)
    assert all(("Walrus" in item.text) == bool(item.private_to) for item in mine)
    assert not any("Heron" in item.text for item in private)

    for memory in (second.memory, MemorySystem(second.backend, "pm-b")):
        theirs = memory.search("launch", ALL, 50).items
        assert {item.id for item in theirs} == {item.id for item in mine if not item.private_to}
        assert {item.tier for item in theirs} == set(ALL)
    seen = [
        theirs,
        [second.all(tier, with_past=True) for tier in TIERS],
        second.memory.history(),
        second.memory.nearest_turns("Walrus"),
        second.memory.strongest_facts(),
        second.memory.related_entities("launch", 3),
        context_block(second.memory, "Walrus launch"),
        second.memory.synthesize("Walrus launch"),
        second.memory.workspace.read("plan"),
        exported(second),
    ]
    assert "Heron" in str(seen)
    assert "Walrus" not in str(seen)
    assert not any(str(item.id) in str(seen) for item in private)
    assert second.memory.mark_used([item.id for item in private]) == 0
    for item in private:
        for attempt in (second.memory.get, second.memory.sources_of, second.memory.forget):
            with pytest.raises(NotFound):
                attempt(item.id)


def test_a_decision_names_the_turn_that_made_it_to_that_person_alone(first):
    (decision,) = first.memory.decisions_about("Heron")
    assert [turn.text for turn in first.memory.sources_of(decision.decision_id)] == [
        "The Walrus deal delays the launch"
    ]
    assert join(first).memory.sources_of(decision.decision_id) == []


def test_a_removed_member_finds_nothing_and_keeps_only_their_chats(first):
    second = join(first)
    second.say("My own launch worry")
    everywhere = MemorySystem(second.backend, "pm-b")
    found = second.memory.search("launch", ALL).items
    assert everywhere.search("launch").items
    assert second.memory.synthesize("Heron launch").sources
    remove(second)
    assert second.find("launch", *ALL) == everywhere.search("launch").items == []
    assert second.all("L2") == second.memory.strongest_facts() == second.proposals() == []
    for attempt in (
        lambda: second.memory.get(found[0].id),
        lambda: second.memory.synthesize("Heron launch"),
        lambda: second.memory.decisions_about("Heron"),
        lambda: second.memory.related_entities("launch"),
        lambda: second.memory.workspace.read("plan"),
        lambda: second.hear("More"),
        second.memory.history,
        second.memory.digest,
    ):
        with pytest.raises(NotFound):
            attempt()
    files = exported(second)
    assert "Heron" not in str(files)
    assert any("My own launch worry" in text for name, text in files.items() if ".md" in name)
    assert json.loads(files["data/decisions.json"]) == []


def test_a_chat_neither_corrects_nor_joins_a_meetings_fact_nor_the_reverse(smart, engines):
    engines.facts = {
        "is in May": {"text": "The launch is in May", "repeats": "launch is in May"},
        "is in June": {"corrects": "launch is in May"},
    }
    smart.hear("The launch is in May")
    smart.memory.digest()
    (shared,) = smart.all("L2")
    smart.say("So the launch is in May")
    smart.memory.digest()
    smart.memory.store_fact(NewFact(text="The launch is in July"), corrects=shared.id)
    assert smart.memory.get(shared.id).model_dump(exclude={"ciar"}) == shared.model_dump(
        exclude={"ciar"}
    )
    smart.hear("The launch is in June", at=on(5))
    smart.memory.digest()
    assert {(fact.text[17:], bool(fact.private_to)) for fact in smart.all("L2")} == {
        ("June", False),
        ("May", True),
        ("July", True),
    }


def test_correcting_a_private_fact_leaves_the_shared_turn_behind_it_as_it_was(project):
    project.hear("The launch is in May")
    (turn,) = project.all("L1")
    old = project.memory.store_fact(NewFact(text="The launch is in May")).item_id
    with project.db.autocommit() as tx:
        store.link(tx, old, [turn.id], derived=False)  # as a kept finding does
    project.memory.store_fact(NewFact(text="The launch is in June"), corrects=old)
    assert project.texts("L2") == ["The launch is in June"]
    with project.db.autocommit() as tx:
        assert tx.values("SELECT replaced_by FROM search_items WHERE private_to IS NULL") == [None]


def test_the_model_reads_a_meeting_without_anyones_private_facts(first, model):
    before = len(model.requests)
    first.hear("Heron says the deal delays the launch")
    maintenance.everything(first.backend)
    assert model.requests[before:]
    assert not any("Walrus" in request.text for request in model.requests[before:])


def test_what_one_person_forgot_is_not_kept_from_another(project):
    fact, second = NewFact(text="The budget is 40k"), join(project)
    project.memory.forget(project.memory.store_fact(fact).item_id)
    assert project.memory.store_fact(fact).outcome == "forgotten"
    assert second.memory.store_fact(fact).outcome == "stored"


def test_jobs_and_proposals_are_the_projects_and_outlast_whoever_imported(smart, engines):
    engines.decisions = {"we go with Adyen": {}}
    second = join(smart)
    second.hear("So we go with Adyen")
    remove(second)
    assert smart.memory.status().pending
    assert not second.memory.status().pending
    smart.memory.digest()
    (proposal,) = smart.proposals()
    assert smart.do(dismiss, proposal.proposal_id).status == "dismissed"


def test_a_viewer_changes_nothing_shared_but_has_a_memory_of_their_own(smart, engines):
    engines.decisions = {"we go with Adyen": {}}
    smart.hear("So we go with Adyen")
    smart.memory.digest()
    viewer = join(smart, "viewer")
    for attempt in (
        lambda: viewer.hear("Mine"),
        lambda: viewer.memory.forget(viewer.all("L1")[0].id),
        lambda: viewer.do(dismiss, viewer.proposals()[0].proposal_id),
    ):
        with pytest.raises(Forbidden):
            attempt()
    viewer.memory.forget(viewer.memory.append_turn("A note to self"))
    assert viewer.texts("L1") == ["So we go with Adyen"]
