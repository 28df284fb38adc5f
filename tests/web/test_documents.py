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
    expect(app.field("Title")).to_have_value("Délivery spec")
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
    expect(page.locator(".toolbar").get_by_role("button")).to_have_count(0)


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
    (issue,) = sandbox.get("content").json()["issues"].values()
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
    assert "Could this be faster?" in app.pm.get(path)["content"]
