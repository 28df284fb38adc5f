from playwright.sync_api import expect


def open_sample(app):
    app.follow("WhyLedger")
    app.press("Explore a sample project")
    expect(app.page.get_by_role("log")).to_contain_text("Price alerts stories")


def test_what_an_erasure_takes_is_listed_first_and_the_sample_comes_back_whole(app):
    app.expect_errors("409")
    pm, dialog = app.pm, app.page.get_by_role("dialog")
    app.open()
    open_sample(app)
    (session,) = pm.items("/api/sessions")
    app.press("Session actions")
    app.press("Erase")
    expect(dialog.get_by_role("radio", name="Only the conversation")).to_be_checked()
    app.choose("The conversation and its work")
    app.press("Erase with its work…")
    for listed in ("D-2: Check prices once an hour", "Q-1: Do alerts expire", "Price alerts PRD"):
        expect(dialog).to_contain_text(listed)
    app.audit("erase-session")
    pm.decide(session["session_id"], "Made after the list was shown")
    app.press("Erase all of this")
    expect(dialog).to_contain_text("D-4: Made after")
    app.submit("Erase all of this")
    app.sees("Nothing is open.")
    assert pm.items("/api/artifacts") == pm.items("/api/sessions") == []

    open_sample(app)
    assert [each["ref"] for each in pm.items("/api/decisions")] == ["D-5", "D-6", "D-7"]
    assert len(pm.items("/api/questions")) == 1
    app.follow("Price alerts PRD")
    app.has_status("In review")
    expect(app.page.locator(".document .citation")).to_have_text(["D-5", "D-6", "D-7"])

    app.go("Price alerts (sample)")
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
    open_sample(app)
    assert len(pm.items("/api/decisions")) == 3
