"""The two stories that the product is for, told through the page alone."""

from playwright.sync_api import expect


def sandbox_content(stack):
    return stack.pm().get(f"{stack.sandbox_url}/sandbox/content")


def approve_and_publish(app, effect):
    app.press("Approve")
    app.follow("Publish…")
    app.sees(effect)
    app.audit("publish")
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

    approve_and_publish(app, "This will create 1 page.")
    link = page.get_by_role("link", name="Open the page").get_attribute("href")
    assert link.startswith(stack.sandbox_url)
    published = sandbox_content(stack)["pages"][app.pm.get(path)["external_id"]]
    assert "most shoppers return within a month" in published["body"]

    app.press("New session")
    app.sees("This session starts from the 2 decisions in force")
    app.send("cart for 30 days", "Why?")
    expect(page.get_by_role("log")).to_contain_text("most shoppers return within a month")


def test_a_changed_decision_reaches_the_same_page_and_the_same_issues(app, stack):
    page = app.page
    app.open()
    app.press("Explore a sample project")
    expect(page.get_by_role("log")).to_contain_text("Price alerts stories")
    app.audit("sample")
    for title, effect in (("PRD", "create 1 page"), ("stories", "create 4 issues")):
        app.go("Documents")
        app.follow(f"Price alerts {title}")
        approve_and_publish(app, effect)
    app.audit("published")
    before = {each["title"]: each for each in app.pm.items("/api/artifacts")}

    app.go("Decisions")
    app.field("Search decisions").fill("MAIL service")
    expect(page.locator(".decision-row")).to_have_count(1)
    app.follow("Send alerts by push only")
    app.press("Change")
    app.field("What holds instead?").fill("Send alerts by push and by email")
    app.field("Why?").fill("half of our shoppers have no app")
    app.sees("Price alerts PRD, and its Confluence page")
    app.audit("change-decision")
    app.submit("Replace D-1")

    picture = page.get_by_role("region", name="What rests on it")
    expect(picture.get_by_text("Stale")).to_have_count(2)
    expect(picture).to_contain_text("Hear about a drop")
    expect(picture).not_to_contain_text("Never be flooded")
    expect(page.get_by_role("region", name="History")).to_contain_text("push only")
    app.audit("impact")
    for left in (1, 0):
        app.press("Refresh")
        expect(app.button("Refresh")).to_have_count(left)
    expect(picture.get_by_text("In review")).to_have_count(2)
    app.audit("impact-refreshed")

    app.follow("Price alerts PRD")
    app.go("History")
    expect(page.locator("ins", has_text="push and by email").first).to_be_visible()
    app.audit("history")
    approve_and_publish(app, "This will update 1 page.")
    app.go("Documents")
    app.follow("Price alerts stories")
    approve_and_publish(app, "This will update 1 issue.")

    after = {each["title"]: each for each in app.pm.items("/api/artifacts")}
    assert [x["external_id"] for x in after.values()] == [x["external_id"] for x in before.values()]
    content = sandbox_content(stack)
    assert "push and by email" in content["pages"][after["Price alerts PRD"]["external_id"]]["body"]
    keys = after["Price alerts stories"]["external_id"].split(",")
    assert sum("push and by email" in str(content["issues"][key]) for key in keys) == 1
