from dataclasses import replace

import pytest

from tests.support.memory import Project, elements, on
from tests.support.scripted_model import http_error
from whyledger.actions import artifacts, reviews
from whyledger.actions.proposals import Confirmation, confirm, dismiss
from whyledger.errors import Conflict, NotFound, Overtaken
from whyledger.memory import domain
from whyledger.memory.engines import consolidation, extraction, jobs
from whyledger.memory.items import NewFact
from whyledger.memory.preferences import settings
from whyledger.memory.preferences.choices import Choices
from whyledger.memory.tuning import Tuning
from whyledger.projects.connections import ModelHolders
from whyledger.workflows import maintenance


def tuned(project, **numbers):
    return Project(replace(project.backend, tuning=Tuning(**numbers)))


def proposed(project):
    return project.proposals()


def test_without_a_model_everything_made_is_a_quotation(project):
    project.decide("Use Stripe for PAY-142", "Best docs", scope="architecture")
    project.decide("Stay under 200 ms", kind="constraint")
    project.hear("The sandbox is slow")
    assert maintenance.everything(project.backend).model_dump() == {"pending": 0, "failed": 0}

    (episode,) = project.all("L3")
    assert episode.text == (
        "D-1: “Use Stripe for PAY-142\nReason: Best docs”\nD-2: “Stay under 200 ms”"
    )
    assert [source.id for source in episode.sources] == [str(f.id) for f in project.all("L2")]
    assert {item.type: item.text for item in project.all("L4")} == {
        "rule": "D-2: Stay under 200 ms",
        "summary": "In force (architecture):\nD-1: “Use Stripe for PAY-142”",
    }
    edges = project.memory.related_entities("pay-142", depth=2)
    assert [(e.subject, e.predicate, e.object) for e in edges] == [
        ("D-1", "mentions", "PAY-142"),
        ("D-1", "concerns", "architecture"),
    ]
    made = project.memory.synthesize("how many ms?", ["rule"])
    assert (made.answer, made.conflicts) == ("[1] “D-2: Stay under 200 ms”", None)


def test_running_the_engines_again_changes_nothing(smart, engines, model):
    engines.facts = {"slow": {}}
    smart.hear("The sandbox is slow")
    smart.decide("Stay under 200 ms", kind="constraint")
    maintenance.everything(smart.backend)
    before, calls = [i.id for t in ("L2", "L3", "L4") for i in smart.all(t)], len(model.requests)
    maintenance.everything(smart.backend)
    assert [i.id for t in ("L2", "L3", "L4") for i in smart.all(t)] == before
    assert len(model.requests) == calls


def test_an_episode_holds_one_window_and_grows_with_it(smart, engines):
    engines.facts = {"Fact": {}}
    for text, moment in (("Fact a", on(4)), ("Fact b", on(5)), ("Fact c", on(4, hour=23))):
        smart.hear(text, at=moment)
        maintenance.everything(smart.backend)
    assert smart.texts("L3") == ["In short: Fact a Fact c", "In short: Fact b"]
    assert smart.texts("L4") == [f"Lesson. {text}" for text in smart.texts("L3")]
    assert smart.find("fact", "L3", as_of=on(4, hour=12)) == []


def test_enough_new_facts_are_consolidated_without_a_schedule(project):
    project = tuned(project, consolidate_at_facts=3, episode_facts=2)
    for number in range(3):
        assert project.all("L3") == []
        project.memory.store_fact(NewFact(text=f"Fact {number}"))
        maintenance.work(project.backend)
    assert [len(episode.sources) for episode in project.all("L3")] == [2, 1]


def test_a_fact_that_arrives_during_consolidation_waits_for_the_next(project, monkeypatch):
    project.memory.store_fact(NewFact(text="Early"))
    committing = consolidation.committing

    def meanwhile(backend, job, read):
        if read:
            project.memory.store_fact(NewFact(text="Late"))
        return committing(backend, job, read)

    monkeypatch.setattr(consolidation, "committing", meanwhile)
    project.memory.digest()
    assert project.texts("L3") == ["Fact: “Early”"]
    monkeypatch.undo()
    project.memory.digest()
    assert project.texts("L3") == ["Fact: “Early”\nFact: “Late”"]


def test_only_weighty_facts_with_true_quotations_are_admitted(smart, engines):
    engines.facts = {"Hello": {"impact": 0.1}, "slow": {}, "fast": {"quote": "never said"}}
    smart.hear("Hello all", "Builds are <slow> & slow", "Deploys are fast", at=on(4, month=1))
    maintenance.work(smart.backend)
    (fact,) = smart.all("L2")
    assert (fact.text, fact.agent) == ("Builds are <slow> & slow", "promotion")
    assert fact.ciar.score < 0.6


def test_long_turns_are_read_over_several_calls_and_none_is_cut(smart, model):
    texts = [f"{n} " + "word " * 3000 for n in range(3)]
    smart.hear(*texts)
    maintenance.work(smart.backend)
    assert [list(elements(r, "turn").values()) for r in model.requests] == [[t] for t in texts]


def test_a_sessions_turns_wait_to_be_read_together(smart, engines, model):
    engines.facts = {"slow": {}}
    for text in ("The sandbox is slow", "/decide Nothing slow", "Builds are slow"):
        smart.say(text)
        maintenance.work(smart.backend)
    assert (model.requests, smart.memory.status().pending) == ([], 0)
    assert "Builds are slow" in smart.find("builds")
    smart.memory.digest(consolidate=False)
    assert (len(model.requests), len(smart.all("L2"))) == (1, 2)


def test_with_long_term_memory_off_the_chat_gives_no_facts(smart, engines):
    engines.facts = {"slow": {}}
    smart.do(settings.change, Choices(long_term=False))
    smart.say("The sandbox is slow")
    maintenance.everything(smart.backend)
    assert (smart.texts("L1"), smart.texts("L2")) == (["The sandbox is slow"], [])


def test_a_failing_model_trips_the_breaker_for_that_user_alone(smart, engines, model):
    engines.facts = {"slow": {}}
    model.script = lambda request: engines(request) if "slow" in request.prompt else http_error(400)
    smart = tuned(smart, extract_turns=1, breaker_seconds=3600)
    other = Project(smart.backend)
    smart.hear(*"abcde")
    other.hear("The sandbox is slow")
    maintenance.work(smart.backend)
    assert len(model.requests) == 3 + 1
    assert smart.memory.status().model_dump() == {"pending": 2, "failed": 3}
    assert other.texts("L2") == ["The sandbox is slow"]


def test_a_job_that_passed_to_another_worker_commits_once(smart, engines):
    engines.facts = {"slow": {}}
    smart.hear("The sandbox is slow")
    with smart.db.autocommit() as tx:
        stalled = jobs.claim(tx, ModelHolders(True, []), None, None, lease_seconds=3600)
    maintenance.work(smart.backend)
    assert smart.all("L2") == []
    with smart.db.autocommit() as tx:
        jobs.release_all(tx)
    maintenance.work(smart.backend)
    engines.facts = {"slow": {"text": "Said in other words"}}
    with pytest.raises(Overtaken):
        extraction.run(smart.backend, stalled)
    assert smart.texts("L2") == ["The sandbox is slow"]


def test_the_graph_has_only_edges_whose_ends_a_fact_in_force_names(smart, engines):
    engines.facts = {"Team Red": {}, "Team Blue": {"corrects": "Team Red"}}
    engines.relations = [
        ("Team Red", "owns", "billing"),
        ("Team Blue", "owns", "billing"),
        ("billing", "needs", "a moon base"),
    ]
    for text, day in (("Team Red owns billing", 4), ("Team Blue owns billing", 6)):
        smart.hear(text, at=on(day))
        maintenance.everything(smart.backend)
    assert [e.subject for e in smart.memory.related_entities("Billing", 3)] == ["Team Blue"]
    assert [e.subject for e in smart.memory.related_entities("billing", 1, on(5))] == ["Team Red"]


def test_a_pattern_needs_two_episodes_and_knowledge_needs_real_ones(smart, engines):
    engines.facts = {"late": {}}
    engines.lessons = [
        {"type": "pattern", "text": "Releases slip", "episodes": [1, 2]},
        {"type": "pattern", "text": "From one case", "episodes": [1, 1]},
        {"type": "insight", "text": "From nowhere", "episodes": [9]},
    ]
    smart.hear("Alpha was late", at=on(4))
    smart.hear("Beta was late", at=on(9))
    maintenance.everything(smart.backend)
    (pattern,) = smart.all("L4")
    assert (pattern.text, len(pattern.sources)) == ("Releases slip", 2)


def test_synthesis_shows_conflicts_and_is_cached_until_a_source_changes(smart, engines, model):
    def share(name, text):
        with smart.db.transaction() as tx:
            domain.load(tx, name, text, "rule")

    share("legal", "Keep logs for a year")
    share("privacy", "Keep logs for a month")
    engines.conflicts = [{"items": [1, 2], "about": "How long"}]
    first, again = (smart.memory.synthesize("keep logs") for _ in range(2))
    assert first.conflicts[0].item_ids == [source.id for source in first.sources]
    assert (again.cached, again.answer, len(model.requests)) == (True, first.answer, 1)
    assert smart.memory.synthesize("keep logs", ["insight"]).sources == []

    share("privacy", "Keep logs for a week")
    assert "week" in smart.memory.synthesize("keep logs").answer
    model.script = http_error(400)
    quoted = smart.memory.synthesize("logs")
    assert (quoted.missing, quoted.answer.count("Keep logs")) == (["model"], 2)


def test_a_decision_in_an_import_is_only_proposed_and_its_reason_never_invented(smart, engines):
    engines.decisions = {
        "go with Adyen": {"summary": "Use Adyen", "reason_quote": "fees are lower"},
        "drop PayPal": {"reason_quote": "nobody likes it"},
        "weather": {"quote": "we publish everything"},
    }
    smart.hear("Their fees are lower", "So we go with Adyen", "We drop PayPal", "Nice weather")
    maintenance.work(smart.backend)
    adyen, paypal = proposed(smart)
    assert (adyen.quote, adyen.reasoning, paypal.reasoning) == (
        "go with Adyen",
        "fees are lower",
        None,
    )
    assert (adyen.speaker, adyen.title, smart.all("L2")) == ("Engineer", "standup", [])

    with pytest.raises(NotFound):
        Project(smart.backend).do(dismiss, adyen.proposal_id)
    decision = smart.do(confirm, adyen.proposal_id, Confirmation())
    smart.do(dismiss, paypal.proposal_id)
    assert (decision.summary, decision.reasoning) == ("Use Adyen", "fees are lower")
    assert decision.session_id is None
    assert smart.do(confirm, adyen.proposal_id, Confirmation()) == decision
    with pytest.raises(Conflict, match="confirmed already"):
        smart.do(confirm, adyen.proposal_id, Confirmation(summary="Use Stripe"))
    smart.find("Adyen")
    smart.hear("As said, we go with Adyen")
    maintenance.work(smart.backend)
    assert proposed(smart) == []


def test_decisions_in_hand_edits_and_review_feedback_are_proposed(smart, engines):
    engines.decisions = {"cards only": {}, "No gift cards": {}, "Cap it at 500": {}}
    artifact = smart.document("# Scope\n\nWe take cards only.\n")
    edited = "# Scope\n\nWe take cards only.\n\nNo gift cards.\n"
    smart.act(artifacts.edit, artifact.artifact_id, edited, 1)
    comments = [{"line": 1, "comment": "Cap it at 500"}]
    verdict = reviews.Remarks(version=2, inline_comments=comments)
    smart.act(reviews.send_back, artifact.artifact_id, "request_revision", verdict)
    maintenance.work(smart.backend)
    assert {(each.found_in, each.quote, each.title) for each in proposed(smart)} == {
        ("edit", "No gift cards", "Checkout PRD"),
        ("review", "Cap it at 500", "Checkout PRD"),
    }
