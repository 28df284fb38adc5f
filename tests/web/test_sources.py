from playwright.sync_api import expect

from tests.support.office import docx, paragraph

MEETING = """Ann: Potters lose their firing slots because the paper list goes missing.
Bo: Decision: bookings close on Wednesday at noon, because loading takes a day.
Ann: Our goal is that nobody waits more than two weeks for a firing.
Bo: Agreed.
"""
RECORD = """# 1. Charge by shelf space

Date: 2025-05-13

## Status

Accepted

## Context

Weighing every pot took too long.

## Decision

We will charge by shelf space.
"""


def test_a_folder_becomes_a_dated_ledger_and_a_prd_that_cites_it(new_app, stack, tmp_path):
    folder = tmp_path / "Kiln"
    (folder / "adr").mkdir(parents=True)
    (folder / "planning 2026-03-09.txt").write_text(MEETING)
    (folder / "adr/0001-charge-by-shelf-space.md").write_text(RECORD)
    problem = paragraph("Problem", style="Heading1"), paragraph("The kiln often runs half empty.")
    (folder / "old-prd.docx").write_bytes(docx(*problem))
    (folder / "broken.docx").write_bytes(b"PK\x03\x04 and no more")
    app = new_app(stack, timezone_id="America/Los_Angeles")
    app.expect_errors("422", "409", "404")
    project = app.pm.post("/api/projects", name="Kiln")
    app.open(f"/projects/{project['project_id']}")
    app.page.evaluate("window.clicks = 0; addEventListener('click', () => window.clicks++, true)")

    app.go("Sources")
    with app.page.expect_file_chooser() as chooser:
        app.press("Choose a folder")
    chooser.value.set_files(folder)
    app.sees("3 brought in · 1 could not be read")
    app.sees("damaged")
    app.sees("Mar 9, 2026")
    app.audit("sources")
    app.follow("Review decisions")
    app.press("Confirm all")
    app.sees("Nothing to review")
    app.go("Documents")
    app.press("New document")
    app.submit("Draft")
    app.sees("The kiln often runs half empty")
    assert app.page.evaluate("clicks") <= 15
    days = sorted(each["decided_at"][:10] for each in app.pm.items("/api/decisions"))
    assert days == ["2025-05-13", "2026-03-09"]

    app.go("Sources")
    app.page.locator("a.list-row", has_text="planning").click()
    app.press("Edit details")
    app.field("Bo").fill("Ann")
    app.submit("Save")
    expect(app.page.locator(".turn-speaker")).to_have_text(["Ann"])
    app.audit("source")
    app.press("Source actions")
    app.press("Forget")
    app.press("Forget for good")
    app.sees("It is cited in 1 document")
    app.submit("Forget it anyway")
    expect(app.page.locator("a.list-row")).to_have_count(2)
