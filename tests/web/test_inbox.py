from playwright.sync_api import expect

NOTES = """# Planning, 2026-03-09

Ann: Decision: firings stay on Thursdays, because Friday is for glazing.

Bo: Decision: <b>raku</b> evenings end.

Ann: Decision: glazes are sold by the jar.

Bo: We should photograph the new shelves.
"""


def test_the_inbox_is_worked_through_by_keyboard_and_a_passage_is_recorded(app):
    def ledger():
        return {each["summary"]: each for each in app.pm.items("/api/decisions")}

    source = app.pm.post("/api/sources", project="Kiln", name="planning.md", text=NOTES)
    app.open(f"/projects/{source['project_id']}/sources")
    app.go("Inbox 3")
    rows, keys = app.page.locator(".inbox > li"), app.page.keyboard
    expect(rows.nth(1)).to_contain_text("<b>raku</b> evenings end")
    app.audit("inbox")

    keys.press("j")
    keys.press("d")
    expect(rows).to_have_count(2)
    expect(rows.nth(1)).to_be_focused()
    keys.press("e")
    app.field("Why?").fill("Tubs dry out")
    keys.press("Control+Enter")
    expect(rows.nth(1).locator("dd")).to_have_text("Tubs dry out")
    keys.press("a")
    keys.press("c")
    app.sees("Nothing to review")
    assert ledger()["Glazes are sold by the jar"]["reasoning"] == "Tubs dry out"
    keys.press("z")
    expect(rows).to_have_count(2)
    assert ledger() == {}
    app.press("Confirm all")

    app.follow("See the decisions")
    app.follow("Firings stay on Thursdays")
    app.follow("S-1 · Planning")
    app.press("Record")
    app.submit("Record")
    app.sees("Recorded as D-3.")
    assert ledger()["We should photograph the new shelves."]["decided_by"] == "Bo"
