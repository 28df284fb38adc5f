import pytest

from tests.support.memory import Engines, tables_holding
from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel
from whyledger.workflows import maintenance


def turn(number, text, **fields):
    return {
        "external_id": f"t{number}",
        "conversation": "kickoff",
        "speaker": "Engineer",
        "text": text,
        "timestamp": "2025-03-04T10:00:00Z",
    } | fields


def search(pm, query, **body):
    return pm.post("/api/memory/search", 200, query=query, **body)["items"]


def test_an_import_is_searchable_at_once_and_known_ids_are_skipped(pm):
    turns = [turn(1, "The café API returns ERR_42"), *[turn(2, "Lunch is late")] * 2]
    assert pm.post("/api/memory/turns", 202, project="Alerts", turns=turns) == {
        "imported": 2,
        "skipped": 1,
    }
    assert pm.post("/api/memory/turns", 202, project="ALERTS", turns=turns)["imported"] == 0
    assert pm.get("/api/memory/status") == {"pending": 0, "failed": 0}

    best = search(pm, "CAFE err_42", project="alerts", tiers=["L1"])[0]
    assert (best["tier"], best["external_id"], best["text"]) == ("L1", "t1", turns[0]["text"])
    assert (best["timestamp"], best["sources"][0]["id"]) == ("2025-03-04T10:00:00Z", "kickoff")
    assert search(pm, "cafe", as_of="2025-03-04")
    assert search(pm, "cafe", as_of="2025-03-03") == search(pm, "cafe", project="Other") == []
    assert [project["name"] for project in pm.items("/api/projects")] == ["Alerts"]


def test_an_id_counts_within_its_conversation_and_other_text_under_it_is_refused(pm):
    def send(status, *turns):
        return pm.post("/api/memory/turns", status, project="Alerts", turns=turns)

    both = turn(1, "Budget is ten"), turn(1, "Budget is nine", conversation="retro")
    assert [send(202, *both)["imported"] for _ in range(2)] == [2, 0]
    refused = send(409, turn(2, "Budget is new"), turn(1, "Budget is eleven"))
    assert (refused["conversation"], refused["external_id"]) == ("kickoff", "t1")
    send(409, turn(3, "Budget is this"), turn(3, "Budget is that"))
    found = {item["text"]: item["id"] for item in search(pm, "budget")}
    assert set(found) == {"Budget is ten", "Budget is nine"}
    pm.delete(f"/api/memory/{found['Budget is ten']}", 204)
    assert send(202, *both, turn(1, "Budget is ten", conversation="review"))["imported"] == 1


def test_a_fact_shows_its_sources_and_one_call_forgets_those_that_are_named(new_stack):
    script = Engines(facts={"Quokka": {"text": "Quokka signs in May"}})
    with ScriptedModel(script), new_stack(model="openai:scripted") as stack:
        pm = stack.pm()
        said = [turn(1, "Quokka will sign"), turn(2, "Yes, Quokka"), turn(3, "Lunch is late")]
        pm.post("/api/memory/turns", 202, project="Alerts", turns=said)
        (fact,) = eventually(lambda: pm.items("/api/memory", tier="L2"))
        path, lunch = f"/api/memory/{fact['id']}", search(pm, "lunch")[0]["id"]
        sources = pm.items(f"{path}/sources")
        assert [each["text"] for each in sources] == ["Quokka will sign", "Yes, Quokka"]
        named = ",".join(each["id"] for each in sources)
        for wrong in (f"{named},{lunch}", "all"):
            pm.delete(path, 422, sources=wrong)
        assert pm.items(f"{path}/sources") == sources
        pm.delete(path, 204, sources=named)
        assert tables_holding(stack.services.db, "quokka") == []
        assert pm.post("/api/memory/turns", 202, project="Alerts", turns=said)["imported"] == 0
        assert pm.get(f"/api/memory/{lunch}")


def test_a_kept_finding_names_the_turn_that_it_quotes_and_goes_with_it(stack, pm):
    said = [turn(1, "Cuscus charges two percent per refund"), turn(2, "A refund takes three days")]
    said[1]["conversation"] = "Another call"
    pm.post("/api/memory/turns", 202, project="Alerts", turns=said)
    session = pm.session()
    path = f"/api/sessions/{session}/findings"
    pm.say(session, "/research refund")
    findings = {"Cuscus" in each["summary"]: each["id"] for each in pm.items(path)}
    pm.post(path, keep=list(findings.values()))
    (source,) = pm.items(f"/api/memory/{findings[True]}/sources")
    assert source["external_id"] == "t1"
    maintenance.everything(stack.services.memory)

    pm.delete(f"/api/memory/{source['id']}", 204)
    assert tables_holding(stack.services.db, "cuscus") == []
    assert [(each["id"], each["kept"]) for each in pm.items(path)] == [(findings[False], True)]
    pm.put("/api/templates/prd", content="## Research\n\n{{findings}}")
    later = pm.say(session, "/research refund")["reply"], pm.artifact(session)["content"]
    assert [("three days" in text, "Cuscus" in text) for text in later] == [(True, False)] * 2


def test_a_repeated_idempotency_key_gives_the_first_answer(pm):
    body = {"project": "Alerts", "turns": [turn(1, "Hello")]}
    for _ in range(2):
        answer = pm.call("POST", "/api/memory/turns", json=body, headers={"Idempotency-Key": "k"})
        assert answer["imported"] == 1


def test_only_the_owner_sees_or_forgets_an_item(stack, pm):
    pm.post("/api/memory/turns", project="Alerts", turns=[turn(1, "We buy Zanzibar")])
    path = f"/api/memory/{search(pm, 'zanzibar')[0]['id']}"
    other = stack.pm()
    assert search(other, "zanzibar") == other.items("/api/memory", tier="L1") == []
    other.get(path, 404)
    other.delete(path, 404)
    assert pm.get(path)["text"] == "We buy Zanzibar"
    pm.delete(path, 204)
    pm.delete(path, 404)
    assert search(pm, "zanzibar") == []


def test_a_forgotten_message_leaves_no_trace_in_the_database(stack, pm):
    session = pm.session()
    said = pm.say(session, "We are buying *Quillfeather*\nnext spring. " + "Hush! " * 200)
    pm.say(session, "/recall what we are buying")
    pm.post(f"/api/sessions/{session}/pause")
    assert search(pm, "buying")[0]["id"] == said["turn_id"]
    pm.delete(f"/api/memory/{said['turn_id']}", 204)
    assert tables_holding(stack.services.db, "Quillfeather") == []


def test_an_erased_decision_leaves_the_replies_of_other_sessions(stack, pm):
    made_in, asked_in = pm.session(), pm.session()
    pm.decide(made_in, "Alerts go through Marrowgate", "Thistlebank costs too much")
    assert "Thistlebank" in pm.say(asked_in, "/why alerts")["reply"]
    pm.delete(f"/api/sessions/{made_in}", 204, confirm=True)
    assert [tables_holding(stack.services.db, w) for w in ("Marrowgate", "Thistlebank")] == [[], []]


def test_what_was_learned_is_listed_with_why_and_a_decision_is_not_forgotten(pm):
    session = pm.session()
    old = pm.decide(session, "Email only")
    pm.decide(session, "Email and SMS", supersedes=old["decision_id"])
    pm.decide(session, "No digests")
    facts = pm.items("/api/memory", project="Alerts", tier="L2", limit=1)
    assert [(fact["ref"], fact["ciar"]["score"]) for fact in facts] == [("D-3", 1), ("D-2", 1)]
    assert len(pm.items("/api/memory", tier="L2", include="past")) == 3
    assert "retract" in pm.delete(f"/api/memory/{facts[0]['id']}", 409)["detail"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("turns", {"turns": [turn(n, "x") for n in range(1001)]}, "1000"),
        ("turns", {"turns": [turn(1, "fine"), turn(2, " ")]}, "turns.1.text"),
        ("turns", {"turns": [turn(1, "x", timestamp="soon")]}, "timestamp"),
        ("turns", {"turns": [turn(1, "x", timestamp="0001-01-01T00:00:00+14:00")]}, "1900"),
        ("search", {"query": "x", "top_k": 51}, "top_k"),
        ("search", {"query": "x", "tiers": ["L5"]}, "tiers"),
        ("search", {"query": ""}, "query"),
    ],
)
def test_bad_input_is_refused_whole_with_its_cause(pm, path, body, cause):
    assert cause in pm.post(f"/api/memory/{path}", 422, project="Alerts", **body)["detail"]
    assert pm.items("/api/memory", tier="L1") == []


def test_a_file_becomes_facts_and_proposals_unaided_and_the_pm_settles_each(new_stack):
    engines = Engines(facts={"slow": {}}, decisions={"go with Adyen": {}, "drop PayPal": {}})
    text = "Engineer: The sandbox is slow\nPM: We go with Adyen\nPM: And drop PayPal"
    with ScriptedModel(engines) as model, new_stack(model=model.env["WHYLEDGER_MODEL"]) as stack:
        pm = stack.pm()
        read = pm.post("/api/memory/files", 202, project="Pay", name="2025-03-04.txt", text=text)
        assert (read["speakers"], read["held_at"]) == (["Engineer", "PM"], "2025-03-04T00:00:00Z")
        eventually(lambda: pm.get("/api/memory/status") == {"pending": 0, "failed": 0})
        assert [fact["text"] for fact in pm.items("/api/memory")] == ["The sandbox is slow"]

        adyen, paypal = (f"/api/proposals/{p['proposal_id']}" for p in pm.items("/api/proposals"))
        assert pm.items("/api/decisions") == stack.pm().items("/api/proposals") == []
        stack.pm().post(f"{adyen}/confirm", 404)
        pm.post(f"{adyen}/confirm", 422, session_id=pm.session("Another project"))
        pm.post(f"{adyen}/confirm", 201, summary="Use Adyen")
        pm.post(f"{paypal}/dismiss", 200)
        pm.post(f"{paypal}/confirm", 409)
        assert [each["summary"] for each in pm.items("/api/decisions", project="Pay")] == [
            "Use Adyen"
        ]
        assert pm.items("/api/proposals") == []
