"""The two stories that the product is for, told through the page alone."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.pm import eventually

PRD = Path(__file__).with_name("berths-prd.md")


def sandbox_content(stack):
    return stack.pm().get(f"{stack.sandbox_url}/sandbox/content")


def approve_and_publish(app, effect, gap):
    app.press("Approve")
    expect(app.page.get_by_role("dialog")).to_contain_text(gap)
    app.page.get_by_role("button", name="Approve version").click()
    app.follow("Publish…")
    app.sees(effect)
    app.press("Publish")
    app.has_status("Published")


def test_a_pm_goes_from_a_decision_to_a_published_page_with_no_command(app, stack):
    page = app.page
    app.open()
    app.sees("No model is connected")
    app.sees("Publishing goes to the sandbox")
    assert "token" not in page.url
    app.audit("home")

    app.press("Start a project")
    app.field("Name").fill("Saved carts")
    app.submit("Create project")
    app.press("Talk it through")
    app.sees("What are you working on?")
    app.send("Keep a cart for 30 days", "Decision", reason="most shoppers return within a month")
    expect(page.get_by_role("article", name="Decision D-1")).to_contain_text("within a month")
    app.send("Sync between devices\nOne browser only", "Options")
    app.press("Sync between devices")
    expect(page.get_by_role("article", name="Decision D-2")).to_contain_text("One browser only")
    expect(app.button("One browser only")).to_be_disabled()
    app.send("Do guests get a saved cart?", "Question")
    expect(page.get_by_role("article", name="Question Q-1")).to_contain_text("Do guests")
    beside = page.get_by_role("complementary")
    expect(beside).to_contain_text("Do guests get a saved cart?")
    expect(beside).to_contain_text("Keep a cart for 30 days")
    app.audit("chat")

    app.press("New document")
    app.field("Title").fill("Saved carts PRD")
    app.audit("new-document")
    app.submit("Draft")
    app.has_status("In review")
    document = page.get_by_role("article", name="The document")
    line = document.locator(".line", has_text="Keep a cart for 30 days").first
    line.hover()
    line.get_by_role("button").click()
    page.keyboard.type("Say when the days start")
    expect(page.get_by_role("link", name="Publish…")).to_have_count(0)
    app.audit("document")
    app.press("Request changes (1)")
    app.audit("request-changes")
    app.submit("Send to the writer")
    expect(document).to_contain_text("Version 2")
    (artifact,) = app.pm.items("/api/artifacts")
    path = f"/api/artifacts/{artifact['artifact_id']}"
    (comment,) = app.pm.items(f"{path}/reviews")[0]["inline_comments"]
    lines = app.pm.get(f"{path}/versions/1")["content"].split("\n")
    assert "Keep a cart for 30 days" in lines[comment["line"] - 1]

    to_do = page.get_by_role("complementary", name="To do")
    expect(to_do).to_contain_text("Keep a cart for 30 days")
    app.audit("to-do")
    to_do.get_by_label("Say when the days start").check()
    eventually(lambda: not app.pm.get(path)["feedback"])
    app.go("History")
    page.locator("summary", has_text="Version 1").click()
    app.press("Put back on the to-do list")
    app.go("Document")
    expect(to_do.get_by_label("Say when the days start")).not_to_be_checked()

    approve_and_publish(app, "This will create 1 page.", "still to fill in")
    app.audit("published")
    link = page.get_by_role("link", name="Open the page").get_attribute("href")
    assert link.startswith(stack.sandbox_url)
    published = sandbox_content(stack)["pages"][app.pm.get(path)["external_id"]]
    assert "most shoppers return within a month" in published["body"]
    assert "Say when" not in published["body"]

    app.press("New session")
    app.sees("This session starts from the 2 decisions in force")
    app.send("Why keep the cart for 30 days?")
    expect(page.get_by_role("log")).to_contain_text("most shoppers return within a month")


def test_an_imported_prd_outlives_its_chat_and_a_change_reaches_the_same_page_and_issues(
    app, stack
):
    page, pm = app.page, app.pm
    app.open(f"/sessions/{pm.session('Berths')}")
    app.send("Hold a booking for 30 minutes", "Decision", reason="card checks can be slow")
    app.press("New document")
    app.choose("Import Markdown")
    page.locator("input[type=file]").set_input_files(PRD)
    expect(app.field("Title")).to_have_attribute("placeholder", "Visitor berths")
    app.submit("Import")
    approve_and_publish(app, "This will create 1 page.", "how check-in works offline")

    app.go("Documents")
    app.press("New document")
    app.field("Type").select_option("User stories")
    app.audit("new-stories")
    app.submit("Draft")
    approve_and_publish(app, "This will create", "still to fill in")
    before = {each["artifact_type"]: each["external_id"] for each in pm.items("/api/artifacts")}

    page.get_by_role("navigation").locator("[href^='/sessions/']").click()
    app.press("Session actions")
    app.press("Erase")
    app.submit("Erase the conversation")
    assert pm.items("/api/sessions") == []

    app.go("Decisions")
    app.field("Search decisions").fill("CARD checks")
    app.follow("Hold a booking")
    app.press("Change")
    app.field("What holds instead?").fill("Hold a booking for 10 minutes")
    app.field("Why?").fill("held berths turned skippers away")
    app.sees("Visitor berths, and its Confluence page")
    app.submit("Replace D-1")
    impact = page.get_by_role("region", name="What rests on it")
    expect(impact.get_by_text("Stale")).to_have_count(2)
    expect(impact).not_to_contain_text("cancel")
    app.audit("impact")
    for left in (1, 0):
        app.press("Refresh")
        expect(app.button("Refresh")).to_have_count(left)
    both_facts = "Version 2 rests on D-2, but what was published rests on D-1."
    expect(impact.locator(".node")).to_contain_text([both_facts] * 2)
    expect(impact.locator(".node")).to_have_count(2)

    app.follow("Visitor berths")
    app.press("Rewrite")
    app.field("Your sentence").fill("A booking is held for 10 minutes while the skipper pays")
    app.audit("marks")
    app.press("Save the sentence")
    expect(page.get_by_role("complementary", name="To do")).to_be_hidden()
    approve_and_publish(app, "This will update 1 page.", "offline")

    app.go("Documents")
    app.follow("User stories")
    marks = page.get_by_role("article", name="Mark on line")
    expect(marks.first).to_be_visible()
    app.audit("story-marks")
    for left in reversed(range(marks.count())):
        app.press("Use the new wording")
        expect(marks).to_have_count(left)
    approve_and_publish(app, "This will update 1 issue.", "still to fill in")

    after = {each["artifact_type"]: each["external_id"] for each in pm.items("/api/artifacts")}
    assert after == before
    content = sandbox_content(stack)
    body = content["pages"][after["prd"]]["body"]
    assert "held for 10 minutes" in body
    for words in ("held for 30", "Changed:", "finance", "Marina team"):
        assert words not in body
    issues = [str(content["issues"][key]["fields"]) for key in after["user_stories"].split(",")]
    assert sum("10 minutes" in each for each in issues) == 1
    assert not any("held for 30" in each for each in issues)
