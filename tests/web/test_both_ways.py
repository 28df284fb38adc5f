"""A team's own page and epic, edited on both sides and published again."""

from uuid import uuid4

from playwright.sync_api import expect

from tests.support.pages import MARKER, MENTION, RICH

HOLD = "Hold a booking for 30 minutes"


def adopt(app, url):
    app.go("Documents")
    app.press("From Confluence or Jira")
    app.field("Address").fill(url)
    app.submit("Bring it in")
    app.has_status("In review")


def settle_and_approve(app):
    marks = app.page.get_by_role("article", name="Mark on line")
    for left in reversed(range(marks.count())):
        app.press("Use the new wording")
        expect(marks).to_have_count(left)
    app.press("Approve")
    app.follow("Publish…")


def test_nobodys_edit_is_lost_and_nothing_is_doubled(app, stack):
    page, pm, title = app.page, app.pm, f"Berths {uuid4().hex[:6]}"

    def colleague(path, **body):
        return pm.post(f"{stack.sandbox_url}/sandbox/{path}", **body)

    plan = colleague("pages", title=title, body=RICH.replace("<p>Logs", f"<p>{HOLD}.</p><p>Logs"))
    epic = colleague("issues", summary=f"{title} bookings", type="Epic")["key"]
    held, paid = (
        colleague("issues", summary=summary, parent=epic, criterion=criterion)["key"]
        for summary, criterion in (("Hold a berth", HOLD), ("Pay by card", "A receipt is sent"))
    )
    session = pm.session("Berths", title="Planning")
    pm.decide(session, HOLD)
    pm.decide(session, "Logs are kept for 30 days")
    app.open(f"/sessions/{session}")
    adopt(app, plan["url"])
    expect(page.locator(".kept").first).to_have_text("@A colleague")
    prd = pm.settled(pm.items("/api/artifacts")[0])
    adopt(app, f"{stack.sandbox_url}/browse/{epic}")

    pm.edit(prd, prd["content"].replace("Ten alerts", "Five alerts"))
    colleague(
        f"pages/{plan['id']}/edit", replace={"30 days": "90 days", "Ten alerts": "Six alerts"}
    )
    colleague(f"issues/{paid}/edit", criterion="Refunds go to the same card")
    colleague(f"issues/{held}/edit", status="Done")
    colleague("issues", summary="Cancel a booking", parent=epic, criterion="It is free")
    app.go("Decisions")
    app.follow(HOLD)
    app.press("Change")
    app.field("What holds instead?").fill("Hold a booking for 10 minutes")
    app.submit("Replace D-1")

    app.expect_errors("409")
    app.open(f"/documents/{prd['artifact_id']}")
    app.press("Pull their edits")
    expect(page.get_by_role("dialog")).to_contain_text("Five alerts")
    app.choose("Take theirs")
    app.audit("conflicts")
    app.submit("Merge")
    app.sees("A pulled edit may contradict D-2")
    app.press("Refresh")
    app.sees("Use the new wording")
    settle_and_approve(app)
    page.locator("summary", has_text=title).click()
    app.sees("Alerts reach the café")
    app.press("Publish")
    app.has_status("Published")

    app.go("Documents")
    page.get_by_role("main").get_by_role("link", name=f"{title} bookings").click()
    app.press("Pull their edits")
    app.sees("Refunds go to the same card")
    app.press("Add to this document")
    app.sees("Cancel a booking")
    app.press("Refresh")
    app.sees("Use the new wording")
    settle_and_approve(app)
    app.press("Publish")
    expect(page.get_by_role("radio", name="Create a follow-up story")).to_be_checked()
    app.audit("ways out")
    app.press("Go on publishing")
    app.has_status("Published")
    app.go("Tickets")
    app.sees("Followed up")
    app.audit("tickets")

    content = pm.get(f"{stack.sandbox_url}/sandbox/content")
    (body,) = (each["body"] for each in content["pages"].values() if title in each["title"])
    kept = ("10 minutes (D-3)", "90 days", "Six alerts", MENTION, MARKER, "flow.png", "two_equal")
    assert ([body.count(each) for each in kept], f">{HOLD}" in body) == ([1] * len(kept), False)
    stories = {
        each["fields"]["summary"]: str(each["fields"]["description"])
        for each in content["issues"].values()
        if (each["fields"].get("parent") or {}).get("key") == epic
    }
    assert list(stories) == [
        "Hold a berth",
        "Pay by card",
        "Cancel a booking",
        "Follow-up: Hold a berth",
    ]
    assert stories["Pay by card"].count("Refunds go") == 1
    assert (HOLD in stories["Hold a berth"], "10 minutes" in stories["Hold a berth"]) == (
        True,
        False,
    )
    assert "10 minutes" in stories["Follow-up: Hold a berth"]
