"""What is open in a project, and what changed in it."""

from datetime import UTC, datetime

import pytest

from tests.support.memory import tables_holding


@pytest.fixture
def shop(pm):
    return f"/api/projects/{pm.post('/api/projects', name='Shop')['project_id']}"


def decide(pm, summary, reasoning="It suits us", **more):
    return pm.post("/api/decisions", project="Shop", summary=summary, reasoning=reasoning, **more)


def open_in(pm, shop):
    return [(each["type"], each["id"]) for each in pm.items(f"{shop}/open", limit=2)]


def test_a_decision_is_open_until_it_is_settled(pm, shop):
    bare = decide(pm, "Invoice monthly", None)["decision_id"]
    due = decide(pm, "Trials last a fortnight", revisit_on="2026-01-05")["decision_id"]
    vendor = decide(pm, "Bill through Stripe")
    tax = decide(pm, "Leave VAT to the vendor", f"It comes with {vendor['ref']}")["decision_id"]
    yes = decide(pm, "Support PayPal at checkout")["decision_id"]
    no = decide(pm, "Do not support PayPal at checkout")["decision_id"]
    decide(pm, "Move to Chargebee", supersedes=vendor["decision_id"])
    expected = [("conflict", no), ("dependant", tax), ("revisit", due), ("no_reason", bare)]
    assert open_in(pm, shop) == expected
    assert pm.get(f"{shop}/open/counts")["counts"] == {kind: 1 for kind, _ in expected}
    for kind, _ in expected:
        assert [x["type"] for x in pm.get(f"{shop}/open", type=kind)["items"]] == [kind]

    pm.post(f"/api/decisions/{no}/keep", decision_ids=[yes])
    pm.post(f"/api/decisions/{tax}/retract")
    pm.post(f"/api/decisions/{due}/amend", outcome="Conversion held")
    pm.post(f"/api/decisions/{bare}/amend", reasoning="Finance closes monthly")
    assert open_in(pm, shop) == []


def test_a_document_is_open_while_it_waits_for_someone(pm, shop):
    push = decide(pm, "Send alerts by push")
    prd = pm.document("We send alerts by push (D-1).")
    prd = pm.act(prd, "review", action="request_revision", feedback="Mention nights")
    assert [kind for kind, _ in open_in(pm, shop)] == ["review", "comment"]
    failed = pm.publish(pm.approve(prd), space="NONE")
    pm.post(f"/api/decisions/{push['decision_id']}/retract")
    assert failed["status"] == "publish_failed"
    assert open_in(pm, shop) == [
        (kind, prd["artifact_id"]) for kind in ("failed_publish", "stale", "comment")
    ]
    assert pm.get(f"{shop}/open", 422, cursor="-1")["code"] == "invalid_cursor"


def test_the_chat_lists_what_is_open_and_keeps_none_of_it_once_erased(stack, pm):
    first, second = pm.session("Shop"), pm.session("Shop")
    assert pm.say(second, "/open")["reply"] == "Nothing is open in this project."
    pm.say(first, "/question Who owns the *kowari* copy?")
    pm.say(first, "/decide Ship the kowari theme")
    reply = pm.say(second, "/open")["reply"]
    assert "**Q-1**: Who owns the *kowari* copy?" in reply
    assert "`/because D-1 REASON`" in reply
    pm.delete(f"/api/sessions/{first}", 204, confirm=True)
    assert tables_holding(stack.services.db, "kowari theme") == []
    assert tables_holding(stack.services.db, "*kowari* copy") == []


def test_why_gives_the_latest_reversals_when_asked_for_them(pm, shop):
    old = decide(pm, "Keep carts for 30 days")
    decide(pm, "Keep carts for good", supersedes=old["decision_id"])
    pm.post(f"/api/decisions/{decide(pm, 'Accept cheques')['decision_id']}/retract")
    found = pm.post("/api/why", project="Shop", question="Which decisions did we reverse, and why?")
    assert [each["ref"] for each in found["decisions"]] == ["D-3", "D-1"]


def test_changes_are_told_in_order_in_the_words_of_their_time(pm, shop):
    old = decide(pm, "Keep carts for 30 days", decided_at="2025-03-01")
    pm.post(f"/api/decisions/{old['decision_id']}/amend", summary="Keep carts for 14 days")
    later = datetime.now(UTC).isoformat()
    decide(pm, "Keep carts for good", supersedes=old["decision_id"])
    pm.post("/api/sources", project="Shop", name="Kick-off.txt", text="Carts came up.")
    prd = pm.document("Carts stay.", title="Carts")
    prd = pm.act(prd, "review", action="request_revision", feedback="A private remark")
    pm.publish(pm.approve(prd))
    told = [each["summary"] for each in pm.items(f"{shop}/changes", limit=3)]
    assert told == [
        "Decided D-1: Keep carts for 30 days",
        "Amended D-1: Keep carts for 14 days",
        "Decided D-2: Keep carts for good",
        "Replaced D-1 by D-2: Keep carts for 14 days",
        "Imported S-1: Kick-off",
        "Written: Carts",
        "Asked for changes: Carts",
        "Written: Carts",
        "Approved: Carts",
        "Published: Carts",
    ]
    recent = pm.items(f"{shop}/changes", since=later, order="newest")
    assert [each["summary"] for each in recent] == told[:1:-1]
    assert {each["by"] for each in recent} == {pm.user_id}
    assert len(pm.items(f"{shop}/changes", since="yesterday")) == len(told)
    assert "such as 2026-01-31" in pm.get(f"{shop}/changes", 422, since="launch")["detail"]
