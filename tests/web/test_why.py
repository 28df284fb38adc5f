from playwright.sync_api import expect

MEETING = "Ana: Good morning.\nRaj: The lockers frightened the insurer.\nAna: Then we wait a year."


def test_a_question_needs_no_command_and_its_answer_opens_what_it_names(app):
    page, pm = app.page, app.pm
    body = {"summary": "Deliver by push", "rejected_options": ["SMS"], "project": "Alerts"}
    project = pm.post("/api/decisions", reasoning="inboxes go unread", **body)["project_id"]
    pm.document("We deliver by push (D-1).", project="Alerts", title="Alerts PRD")
    pm.post("/api/sources", project="Alerts", name="Depot.txt", text=MEETING)
    app.open(f"/projects/{project}")
    app.field("Ask why").fill("why not SMS?")
    app.field("Ask why").press("Enter")
    log = page.get_by_role("log")
    expect(log).to_contain_text("Why: inboxes go unread")
    log.get_by_role("link", name="Alerts PRD").click()
    app.sees("We deliver by push")
    page.go_back()

    app.send("Why are lockers frightening?")
    app.press("Record it as a decision")
    app.submit("Record")
    app.sees("Recorded as D-2")
    log.get_by_role("link", name="S-1 “Depot”").click()
    app.sees("Then we wait a year.")
    assert "turn=" in page.url
