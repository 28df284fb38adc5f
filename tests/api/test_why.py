"""`POST /api/why`, with no embedder."""

from uuid import uuid4

import pytest

MEETING = """Ana: Good morning, all.
Raj: Decision: Hold parcels for ten days because the depot is small.
Ana: Fine. The lockers frightened the insurer, by the way.
Raj: Then leave lockers for another year."""
STORIES = """# Alerts

## Epic: Delivery

### Get a push
As a technician, I want a push so that I see it on site (D-1).
- [ ] It arrives

### Quiet nights
As a technician, I want silence at night so that I sleep (D-2).
- [ ] Nothing arrives
"""


def decide(pm, summary, reasoning=None, project="Alerts", **body):
    return pm.post("/api/decisions", project=project, summary=summary, reasoning=reasoning, **body)


def change(pm, decision, action, **body):
    return pm.post(f"/api/decisions/{decision['decision_id']}/{action}", **body)


def ask(pm, question, project="Alerts"):
    return pm.post("/api/why", 200, question=question, project=project)


def found(pm, question, project="Alerts"):
    return [(each["ref"], each["match"]) for each in ask(pm, question, project)["decisions"]]


def test_a_decision_is_found_by_each_of_its_views_as_soon_as_it_has_them(pm):
    old = decide(pm, "Page people by phone", "the dispatcher likes it")
    new = decide(
        pm,
        "Deliver by push",
        "inboxes go unread",
        rejected_options=["SMS", "Email digest"],
        supersedes=old["decision_id"],
        decided_by="Ana",
    )
    decide(pm, "Keep alerts for 50 days")
    for question in ("Why push?", "why not sms", "unread inbox", "why did we switch from phone?"):
        assert found(pm, question) == [("D-2", "sure")]
    (answer,) = ask(pm, "why push")["decisions"]
    assert (answer["reasoning"], answer["decided_by"]) == ("inboxes go unread", "Ana")
    assert [each["reasoning"] for each in answer["earlier"]] == ["the dispatcher likes it"]
    assert ask(pm, "d1")["decisions"][0]["in_its_place"]["ref"] == "D-2"
    assert found(pm, "where did the fifty come from?") == [("D-3", "sure")]

    change(pm, new, "amend", reasoning="gloves make typing hard")
    assert (found(pm, "gloves"), found(pm, "unread inbox")) == ([("D-2", "sure")], [])
    change(pm, new, "undo")
    assert (found(pm, "gloves"), found(pm, "phone")) == ([], [("D-1", "sure")])


def test_it_is_sure_only_of_one_that_fits(pm):
    decide(pm, "Pay by SEPA debit", rejected_options=["Google Pay"])
    decide(pm, "Refund within a week")
    decide(pm, "Refund to the same account")
    assert ("D-1", "sure") not in found(pm, "Why not Apple Pay?")
    assert sorted(found(pm, "why refunds?")) == [("D-2", "maybe"), ("D-3", "maybe")]
    for question in ("why is the logo green?", "D-9", "???", "https://example.com/pay/by/sepa"):
        assert not any(ask(pm, question).values())


def test_what_was_dropped_or_kept_says_why(pm):
    first = decide(pm, "Offer gift cards", "of Christmas")
    second = decide(pm, "Print vouchers", "they go with D-1")
    change(pm, first, "retract", reasoning="fraud doubled", revisit_on="2099-01-01")
    change(pm, second, "keep", decision_ids=[first["decision_id"]], reasoning="shops want them")
    for question in ("why did we drop gift cards?", "why did we drop it?", "fraud"):
        (dropped,) = ask(pm, question)["decisions"]
        assert (dropped["status"], dropped["ended_because"]) == ("retracted", "fraud doubled")
    (kept,) = ask(pm, "vouchers")["decisions"][0]["still_holds"]
    assert (kept["reasoning"], kept["beside"][0]["ref"]) == ("shops want them", "D-1")


def test_with_no_project_it_covers_all_of_the_callers_and_nobody_elses(stack, pm):
    decide(pm, "Deliver by push")
    decide(pm, "Bill yearly", project="Billing")
    assert found(pm, "why yearly?") == found(pm, "why yearly?", "Unknown") == []
    assert ask(pm, "why yearly?", None)["decisions"][0]["project"] == "Billing"
    assert found(pm, "D-1", None) == [("D-1", "maybe")] * 2
    stranger = stack.pm()
    assert found(stranger, "why yearly?", None) == []
    theirs = ask(pm, "yearly", None)["decisions"][0]["project_id"]
    stranger.post("/api/why", 404, question="yearly", project=theirs)


@pytest.mark.parametrize("question", [" ", "a" * 32_001], ids=["blank", "long"])
def test_a_question_that_is_blank_or_too_long_is_refused(pm, question):
    assert "question" in pm.post("/api/why", 422, question=question)["detail"]


def test_a_key_an_address_or_a_title_gives_the_decisions_behind_it(pm):
    for summary in ("Deliver by push", "Mute after ten", "Bill yearly", "Start in May"):
        decide(pm, summary)
    backlog = pm.document(STORIES, "user_stories", "Alerts")
    assert found(pm, "quiet NIGHTS") == [("D-2", "sure")]
    issues = {each["title"]: each for each in pm.publish(pm.approve(backlog))["publications"]}
    story = issues["Get a push"]
    key, url = story["external_id"], story["external_url"]
    for question in (key, f"why {key.lower()}?", url, 'what is behind "Get a push"?'):
        assert found(pm, question) == [("D-1", "sure")]
    assert sorted(found(pm, issues["Delivery"]["external_id"])) == [
        ("D-1", "sure"),
        ("D-2", "sure"),
    ]
    (resting,) = ask(pm, "D-1")["decisions"][0]["resting"]
    assert key in [each["external_id"] for each in resting["publications"]]
    assert found(pm, f"{key}000") == []

    title = f"Plan {uuid4().hex}"
    page = pm.document("We follow D-1, D-2, D-3 and D-4.", project="Alerts", title=title)
    for question in (title, pm.publish(pm.approve(page))["external_url"]):
        answer = ask(pm, question)
        assert (len(answer["decisions"]), len(answer["subject"]["others"])) == (3, 1)


def test_a_meeting_gives_the_passage_until_it_is_forgotten(stack, pm):
    source = pm.post("/api/sources", project="Alerts", name="Depot.txt", text=MEETING)
    discussed = ask(pm, "why no lockers?")
    assert discussed["decisions"] == []
    (said,) = [x for x in discussed["passages"][0]["turns"] if "insurer" in x["text"]]
    path = f"/api/sources/{source['source_id']}"
    pm.post(f"{path}/decisions", turn_ids=[said["turn_id"]], summary="Deliver to doors only")
    answer = ask(pm, "what frightened the insurer?")
    assert [(x["summary"], x["match"]) for x in answer["decisions"]] == [
        ("Deliver to doors only", "sure")
    ]
    assert [each["best_turn_id"] for each in answer["passages"]] == [said["turn_id"]]

    pm.delete(path, 204, confirm="true")
    with stack.services.db.autocommit() as tx:
        sql = "SELECT text FROM search_items WHERE kind = 'view' AND project_id = %s"
        assert tx.values(sql, (source["project_id"],)) == ["Deliver to doors only"]
    assert found(pm, "insurer") == []


def test_a_sources_reference_gives_what_was_decided_in_it(pm):
    said = "\n\n".join(f"Decision: Open a depot in {x}" for x in ("Hull", "York", "Bath", "Ely"))
    pm.post("/api/sources", project="Alerts", name="Planning.md", text=said)
    session = pm.session()
    assert pm.say(session, "/why S-1")["reply"] == "No decision was recorded from S-1 “Planning”."
    waiting = pm.items("/api/proposals", project="Alerts")
    pm.post("/api/proposals/confirm", ids=[each["proposal_id"] for each in waiting])
    decide(pm, "Keep files in S1")
    assert found(pm, "Why s-1?") == [("D-1", "sure"), ("D-2", "sure"), ("D-3", "sure")]
    assert "Also decided there: D-4." in pm.say(session, "/why S-1")["reply"]
    assert "no source S-2" in str(pm.say(session, "/why S-2"))
    assert ask(pm, "why S1")["source"] is None
