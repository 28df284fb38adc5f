from uuid import uuid4

from playwright.sync_api import expect


def draft(app, opener, title, *tags):
    app.go("Documents")
    app.press(opener)
    app.field("Title").fill(title)
    for tag in tags:
        app.press(tag)
    app.submit("Draft")
    app.has_status("In review")


def test_only_the_touched_prd_is_refreshed_and_the_log_is_published(app):
    pm, page, session, run = app.pm, app.page, app.pm.session(), uuid4().hex[:6]
    text = page.get_by_role("article", name="The document")
    vendor = pm.decide(session, "Use Stripe Billing", "We take cards with it", tags=["billing"])
    annual = pm.decide(session, "Offer annual plans", "Sales asked", tags=["billing"])
    pm.decide(session, "Remind late payers twice", "Three annoyed people", tags=["dunning"])
    pm.artifact(session, title="Dunning", tags=["dunning"])
    pm.post(f"/api/sessions/{session}/questions", text="Which currencies?", tags=["billing"])
    app.open(f"/projects/{vendor['project_id']}")
    draft(app, "New document", "Billing", "#billing")
    expect(text).not_to_contain_text("late payers")

    pm.decide(session, "Use Chargebee", "Sales needs quotes", supersedes=vendor["decision_id"])
    deferral = {"reasoning": "Legal needs a quarter", "revisit_on": "2100-03-01"}
    pm.post(f"/api/decisions/{annual['decision_id']}/retract", **deferral)
    pm.say(session, "/resolve Q-1 Euros only")
    app.open(f"/projects/{vendor['project_id']}/documents")
    expect(page.locator("a.list-row .badges")).to_have_text(["In reviewStale", "In review"])
    page.locator("a.list-row", has_text="Stale").click()
    app.sees("Answer: Euros only")
    app.audit("behind")
    app.press("Refresh")
    expect(text).to_contain_text("Deferred until 2100-03-01: Legal needs a quarter")
    app.has_status("In review")
    app.press("#dunning")
    app.has_status("In review", "Behind")

    draft(app, "Decision log", f"Log {run}")
    expect(text).to_contain_text("Replaced by D-4")
    app.press("Approve")
    app.follow("Publish…")
    app.press("Publish")
    app.has_status("Published")
