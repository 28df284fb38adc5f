from playwright.sync_api import expect


def test_what_an_erasure_takes_is_listed_first(app):
    app.expect_errors("409")
    pm, dialog = app.pm, app.page.get_by_role("dialog")
    session = pm.session("Price alerts")
    pm.decide(session, "Send alerts by push only")
    pm.decide(session, "Check prices once an hour")
    pm.post(f"/api/sessions/{session}/questions", text="Do alerts expire?")
    pm.artifact(session, "Push only (D-1).", title="Price alerts PRD")
    app.open(f"/sessions/{session}")
    app.press("Session actions")
    app.press("Erase")
    expect(dialog.get_by_role("radio", name="Only the conversation")).to_be_checked()
    app.choose("The conversation and its work")
    app.press("Erase with its work…")
    for listed in ("D-2: Check prices once an hour", "Q-1: Do alerts expire", "Price alerts PRD"):
        expect(dialog).to_contain_text(listed)
    app.audit("erase-session")
    pm.decide(session, "Made after the list was shown")
    app.press("Erase all of this")
    expect(dialog).to_contain_text("D-3: Made after")
    app.submit("Erase all of this")
    app.sees("Nothing is open.")
    assert pm.items("/api/artifacts") == pm.items("/api/sessions") == []

    pm.post("/api/questions", project="Price alerts", text="Do alerts expire?")
    app.page.reload()
    app.press("Open a question")
    app.field("What is still open?").fill("Which markets come first?")
    app.submit("Open question")
    app.press("Resolve Q-2")
    app.submit("Resolve")
    app.audit("project")
    app.press("Project actions")
    app.press("Erase")
    expect(dialog).to_contain_text("Q-3: Which markets come first?")
    expect(dialog).not_to_contain_text("Q-2")
    app.audit("erase-project")
    app.submit("Erase the project")
    assert pm.items("/api/projects") == []
