import pytest
from playwright.sync_api import expect

from whyledger.local.sandbox.screens import TEAM
from whyledger.workflows import publish_sender

STORIES = """### US-1: Get an email
As a member, I want an email so that I hear in time.

**Acceptance criteria:**
- [x] One email for each alert
"""
SPEC = """\ufeff# Délivery spec\r
\r
Uses `List<String>` at $5-$10.<br>Second line\r
\r
| Channel | Limit |\r
|---|--:|\r
| Push | 3 |\r
| Email | 1 | spare |\r
\r
- [x] Push\r
- [ ] Email\r
  1. Digest\r
\r
> Keep it quiet.\r
\r
```json\r
{"cdata": "]]>"}\r
```\r
"""


@pytest.fixture(scope="module")
def own_stack(new_stack):
    """These tests set traps in its sandbox."""
    with new_stack() as running:
        yield running


@pytest.fixture
def app(new_app, own_stack):
    return new_app(own_stack)


@pytest.fixture
def sandbox(own_stack):
    with own_stack.pm().http as client:
        client.base_url = f"{own_stack.sandbox_url}/sandbox/"
        yield client
        client.post("reset")


def test_a_file_is_imported_shown_as_it_will_be_published_and_exported(app):
    page = app.page
    app.open(f"/sessions/{app.pm.session()}")
    app.press("New document")
    app.choose("Import Markdown")
    chooser = page.locator("input[type=file]")
    chooser.set_input_files({"name": "spec.md", "mimeType": "", "buffer": SPEC.encode("utf-16")})
    app.sees("spec.md is not UTF-8 text")
    chooser.set_input_files({"name": "spec.md", "mimeType": "", "buffer": SPEC.encode()})
    expect(app.field("Title")).to_have_attribute("placeholder", "Délivery spec")
    app.submit("Import")

    app.sees("the row has more cells than the header")
    shown = page.locator(".document")
    expect(shown.get_by_role("img", name="Done")).to_have_count(1)
    shown.get_by_role("button", name="Comment on line 7").press("Enter")
    page.keyboard.type("Why three?")
    app.audit("rich-document")
    app.press("Remove the comment")
    words = shown.text_content()
    assert "List<String> at $5-$10." in words

    app.press("Document actions")
    with page.expect_download() as download:
        app.press("Export Markdown")
    assert download.value.path().read_bytes().decode() == SPEC.removeprefix("\ufeff")

    app.go("Publishing")
    page.locator(".item summary").click()
    expect(page.locator(".item .prose")).to_contain_text(words)

    app.press("Reject")
    app.submit("Reject")
    app.has_status("Rejected")
    app.go("Document")
    app.press("Reopen")
    app.has_status("In review")

    app.expect_errors("409")
    app.go("Documents")
    app.press("New document")
    app.choose("Import Markdown")
    edited = SPEC.replace("quiet", "loud").encode()
    chooser.set_input_files({"name": "spec.md", "mimeType": "", "buffer": edited})
    app.press("Import")
    app.sees("This project already has “Délivery spec”")
    app.audit("exists")
    app.submit("Import")
    app.sees("Keep it loud.")
    assert [each["version"] for each in app.pm.items("/api/artifacts")] == [3]


def test_only_what_was_seen_is_approved_or_kept_and_stale_text_is_not_offered_for_publishing(app):
    app.expect_errors("409")
    page, pm, session = app.page, app.pm, app.pm.session("Shop")
    trial, fee = pm.decide(session, "Trials last 30 days"), pm.decide(session, "Charge 10 dollars")
    text = "Trials last 30 days (D-1).\n\nWe charge 10 dollars (D-2).\n\nSee Billing D-7."
    artifact = pm.document(text)
    app.open(f"/documents/{artifact['artifact_id']}")
    app.sees("Not tied to this project")
    pm.edit(artifact, f"{text} Added elsewhere.")
    app.sees("Added elsewhere.")
    app.press("Approve")
    expect(page.get_by_role("dialog").locator("ins")).to_contain_text("Added elsewhere.")
    app.audit("approve-unseen")
    app.submit("Approve version 2")

    pm.post(f"/api/decisions/{trial['decision_id']}/amend", summary="Trials last thirty days")
    app.follow("Publish…")
    app.sees("D-1 was reworded")
    expect(app.button("Publish")).to_have_count(0)
    app.audit("stale")

    def retract_first(route):
        pm.post(f"/api/decisions/{fee['decision_id']}/retract")
        route.continue_()

    page.route("**/refresh", retract_first, times=1)
    app.press("It still holds")
    app.sees("D-2 was retracted")
    assert [each["ref"] for each in pm.settled(artifact)["stale"]] == ["D-2"]
    app.press("Refresh")
    app.follow("Settle them")
    app.press("Keep")
    app.sees("Version 4")
    assert pm.settled(artifact)["marks"] == []


def test_a_second_backlog_from_a_prd_asks_before_it_is_made_and_before_it_repeats_issues(
    app, sandbox
):
    app.expect_errors("409")
    pm = app.pm
    requirements = "## Requirements\n\n- FR-1: Buyers can pay.\n- FR-2: Buyers get an invoice.\n"
    prd = pm.approve(pm.document(requirements, title="Shop PRD"))
    pm.document(requirements.replace("pay", "haggle"), title="Later idea")
    live = pm.publish(pm.approve(pm.document(None, "user_stories", title="First stories")))
    app.open(f"/projects/{prd['project_id']}/documents")
    app.press("New document")
    app.field("Type").select_option("User stories")
    app.field("Written from").select_option("Shop PRD · Version 1 · Approved")
    app.press("Draft")
    app.sees("This project already has “First stories”")
    app.choose("Make a separate document")
    app.submit("Draft")
    app.has_status("In review")
    second = pm.publish(pm.approve(pm.items("/api/artifacts")[0]))
    app.go("Publishing")
    app.has_status("Needs your answer")
    app.sees("which another backlog published, so nothing was sent")
    app.press("Overwrite the existing issue")
    app.audit("repeats")
    app.press("Go on publishing")
    app.has_status("Published")
    assert pm.settled(second)["external_id"] == live["external_id"]


def test_a_required_field_is_asked_for_and_an_unknown_issue_is_settled(app, sandbox, monkeypatch):
    monkeypatch.setattr(publish_sender, "PAUSES", (0, 0))
    sandbox.post("behaviour", json={"required": [TEAM], "search_lag_seconds": 0})
    sandbox.post("faults", json={"kind": "lose_request", "path": "/issue"})
    session = app.pm.session()
    artifact = app.pm.approve(app.pm.artifact(session, STORIES, "user_stories", "Stories"))
    app.open(f"/documents/{artifact['artifact_id']}/publish")
    app.page.locator(".item summary").click()
    app.sees("One email for each alert")
    app.sees("This Jira project requires: Team")
    app.field("Team").select_option(index=1)
    app.audit("required-field")
    app.press("Publish")

    app.sees("“Get an email” needs your decision")
    app.choose("Create it")
    app.audit("unknown-issue")
    app.press("Go on publishing")
    app.has_status("Published")
    issues = sandbox.get("content").json()["issues"].values()
    (issue,) = (each for each in issues if each["fields"]["summary"] == "Get an email")
    expect(app.page.get_by_role("link", name=issue["key"])).to_be_visible()
    assert issue["fields"][TEAM]


def test_a_wrong_space_is_mended_and_a_colleagues_comment_stops_an_update(app, sandbox):
    session = app.pm.session()
    artifact = app.pm.approve(app.pm.artifact(session, "Alerts are hourly."))
    path = f"/api/artifacts/{artifact['artifact_id']}"
    app.open(f"/documents/{artifact['artifact_id']}/publish")
    app.field("Space key").fill("NOPE")
    app.press("Publish")
    expect(app.page.get_by_role("alert")).to_contain_text("NOPE")
    app.field("Space key").fill("DEMO")
    app.press("Retry")
    app.has_status("Published")

    comment = {"selection": "hourly", "text": "Could this be faster?"}
    sandbox.post(f"pages/{app.pm.get(path)['external_id']}/comments", json=comment)
    app.pm.approve(app.pm.put(path, content="Alerts are daily.", version=1))
    app.page.reload()
    expect(app.field("Space key")).to_have_value("DEMO")
    app.press("Publish")
    app.sees("Could this be faster?")
    app.audit("open-comments")
    app.press("Revise from its comments")
    app.has_status("In review")
    app.go("Document")
    expect(app.page.get_by_role("complementary")).to_contain_text("Could this be faster?")
    assert "faster" not in app.pm.get(path)["content"]


def test_publishing_asks_about_a_held_page_and_a_replaced_story_and_clears_an_emptied_field(app):
    pm = app.pm
    parent, held = (pm.publish(pm.approve(pm.document(text))) for text in ("Parent", "Held"))
    target = {"space": "DEMO", "parent_page_id": parent["external_id"]}
    taker = pm.approve(pm.document("Mine", title=held["title"], target_config=target))
    app.open(f"/documents/{taker['artifact_id']}/publish")
    app.field("Parent page").fill("")
    app.press("Publish")
    app.sees("was published from another document")
    app.choose("Take the page over")
    app.audit("held-page")
    app.press("Go on publishing")
    app.has_status("Published")
    taken = pm.settled(taker)
    assert (taken["external_id"], taken["target_config"]) == (
        held["external_id"],
        {"space": "DEMO"},
    )

    story = "### US-1: {}\nAs a buyer, I want {}.\n".format
    refund = story("Refund", "my money back for a broken item")
    live = pm.publish(pm.approve(pm.document(refund, "user_stories")))
    pm.approve(pm.edit(live, story("Dark mode", "dim screens at night")))
    app.open(f"/documents/{live['artifact_id']}/publish")
    app.press("Publish")
    app.choose("Create a new issue")
    app.audit("replaced-story")
    app.press("Go on publishing")
    app.has_status("Published")
    assert pm.settled(live)["external_id"] != live["external_id"]


def test_what_is_live_of_a_rejected_document_stays_in_sight(app):
    pm = app.pm
    decision = pm.decide(pm.session("Shop"), "Charge 10 dollars")
    live = pm.publish(pm.approve(pm.document("We charge 10 dollars (D-1).")))
    pm.act(pm.edit(live, "It is free."), "review", action="reject")
    pm.post(f"/api/decisions/{decision['decision_id']}/retract")
    app.open(f"/projects/{decision['project_id']}/decisions/{decision['decision_id']}")
    app.sees("Only what was published rests on it")
    page_link = app.page.get_by_role("link", name="Confluence page")
    expect(page_link).to_have_attribute("href", live["external_url"])
    app.audit("rejected-impact")
    app.follow(live["title"])
    app.sees("Still live")
    expect(page_link).to_have_attribute("href", live["external_url"])
    app.audit("rejected")
