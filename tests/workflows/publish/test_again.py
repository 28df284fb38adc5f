"""Doing it again, or from another document, doubles and overwrites nothing unasked."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

PRD = """# Shop

## Functional requirements

- FR-1: Buyers can pay by card.
- FR-2: Buyers can download an invoice.
"""


def keys(artifact):
    return [each["external_id"] for each in artifact["publications"]]


def stories(pm, expect=201, **body):
    new = {"artifact_type": "user_stories", "title": "Stories", "publish_target": "jira"}
    made = pm.post("/api/artifacts", expect, project="Shop", **new | body)
    return pm.settled(made) if expect == 201 else made


def settle(pm, artifact, action):
    stopped = [each for each in artifact["publications"] if each["state"] == "stopped"]
    answers = [{"item_id": each["item_id"], "action": action} for each in stopped]
    return pm.act(artifact, "settle", 202, answers=answers)


@pytest.fixture
def live(pm):
    pm.approve(pm.document(PRD))
    return pm.publish(pm.approve(stories(pm)))


def test_stories_come_from_the_approved_prd_unless_another_is_chosen(pm):
    approved = pm.approve(pm.document(PRD))
    pm.edit(approved, PRD.replace("by card", "by cheque"))
    other = pm.document(PRD.replace("by card", "in gold"))
    assert "by card" in stories(pm)["content"]
    chosen = {"artifact_id": approved["artifact_id"], "version": 2}
    assert "by cheque" in stories(pm, based_on=[chosen])["content"]
    assert "in gold" in stories(pm, based_on=[{"artifact_id": other["artifact_id"]}])["content"]
    assert "based_on" in stories(pm, 422, based_on=[chosen | {"version": 9}])["detail"]


def test_drafting_again_is_offered_as_the_next_version(pm, live):
    refusal = stories(pm, 409, title="Another name", if_exists="ask")
    assert (refusal["code"], refusal["artifact_id"]) == ("exists", live["artifact_id"])
    session = pm.session("Shop")
    offer, _ = pm.say(session, "/draft stories")["options"]
    pm.say(session, option_id=offer["option_id"])
    again = pm.publish(pm.approve(pm.settled(live)))
    assert (again["version"], keys(again)) == (2, keys(live))


@pytest.mark.parametrize("answer", ["overwrite", "create"])
def test_a_separate_backlog_that_repeats_live_stories_stops_and_asks(pm, live, answer):
    stopped = pm.publish(pm.approve(stories(pm)))
    for _ in range(2):
        assert (stopped["status"], set(keys(stopped))) == ("publish_failed", {None})
        assert all(key in stopped["error"] for key in keys(live))
        stopped = pm.act(stopped, "retry-publish", 202)
    second = settle(pm, stopped, answer)
    assert second["status"] == "published"
    if answer == "overwrite":
        assert (keys(second), keys(pm.settled(live))) == (keys(live), [])
    else:
        assert not set(keys(second)) & set(keys(pm.settled(live)))


def test_a_page_is_held_by_one_document(pm):
    title = f"Plan {uuid4().hex}"
    first = pm.publish(pm.approve(pm.document("One", title=title, project="Other")))
    second = pm.approve(pm.document("Two"))
    stopped = pm.publish(second, page_id=first["external_id"])
    assert f"another document, “{title}”" in stopped["error"]
    assert settle(pm, stopped, "overwrite")["external_id"] == first["external_id"]
    first = pm.settled(first)
    assert (first["status"], first["external_id"], keys(first)) == ("approved", None, [])


def test_naming_the_place_again_keeps_the_rest_of_the_target(pm):
    parent = pm.publish(pm.approve(pm.document("Parent")))["external_id"]
    page = pm.document("Child", target_config={"space": "DEMO", "parent_page_id": parent})
    page = pm.publish(pm.approve(page), space="demo")
    assert page["target_config"]["parent_page_id"] == parent
    sibling = pm.publish(pm.approve(pm.document("Sibling")))
    assert sibling["target_config"]["parent_page_id"] == parent
    at_root = pm.publish(pm.approve(pm.document("Root")), parent_page_id=None)
    assert at_root["target_config"] == {"space": "DEMO"}


def test_a_file_imported_again_is_its_next_version(pm):
    file = {"file_name": "shop.md", "if_exists": "next_version"}
    first = pm.document(PRD, title="Shop", **file)
    edited = PRD + "- FR-3: Buyers can ask for a refund.\n"
    for _ in range(2):
        again = pm.document(edited, title="Shop, second draft", **file)
        assert (again["artifact_id"], again["version"]) == (first["artifact_id"], 2)
    pm.edit(again, edited + "Mine.\n")
    assert "Mine." in pm.document(edited.replace("\n", "\r\n"), title="Shop", **file)["content"]
    assert pm.document("Quite another matter", title="Tax", **file)["version"] == 1


def test_another_backlog_with_other_stories_is_not_stopped(pm):
    for what in ("invoices", "users"):
        story = f"### US-1: Export {what} to CSV\nAs an admin, I want to export {what} to CSV."
        assert pm.publish(pm.approve(pm.document(story, "user_stories")))["status"] == "published"


def test_two_imports_of_one_file_at_once_make_one_document(pm):
    pm.post("/api/projects", name="Shop")
    file = {"title": "Shop", "file_name": "shop.md", "if_exists": "next_version"}
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda _: pm.document(PRD, **file), range(4)))
    assert len({each["artifact_id"] for each in made}) == 1


def test_stories_link_to_the_prd_that_they_were_drafted_from(pm):
    own, _ = (pm.publish(pm.approve(pm.document(text))) for text in (PRD, "Dark mode"))
    drafted = stories(pm, based_on=[{"artifact_id": own["artifact_id"]}])
    preview = pm.get(f"/api/artifacts/{drafted['artifact_id']}/preview")
    assert preview["prd"]["url"] == own["external_url"]


def test_a_second_draft_from_the_same_prd_stops_though_its_titles_differ(pm, live):
    (prd,) = (pm.settled(x) for x in pm.items("/api/artifacts") if x["artifact_type"] == "prd")
    pm.approve(pm.edit(prd, PRD.replace("by card", "by bank card").replace("an inv", "a PDF inv")))
    stopped = pm.publish(pm.approve(stories(pm)))
    assert all(key in stopped["error"] for key in keys(live))


def test_a_second_epic_of_the_same_title_stops(pm):
    first, second = (
        pm.publish(pm.approve(pm.document("Faster checkout", "epic", title="Checkout")))
        for _ in range(2)
    )
    assert first["external_id"] in second["error"]
