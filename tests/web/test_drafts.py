from playwright.sync_api import expect

from tests.support import trial


def test_a_brief_and_a_prd_are_drafted_from_sources_whose_passages_open(app):
    page, source = app.page, trial.bring_in(app.pm, only="Interviews")["Interviews"]
    app.open(f"/projects/{source['project_id']}/brief")
    app.press("Draft from sources")
    app.press("Save")
    expect(page.get_by_role("article", name="The brief")).to_contain_text("shift workers")
    app.audit("brief")

    app.go("Documents")
    app.press("New document")
    page.get_by_text("Sources: all that bear on it").click()
    page.get_by_role("checkbox", name="Interviews").check()
    app.audit("source picker")
    app.press("Draft")
    quotation = page.locator("blockquote", has_text="130 tickets")
    expect(quotation).to_have_count(1)
    app.audit("cited draft")
    quotation.get_by_role("link", name="S-1").click()
    expect(page.locator("[aria-current=true]")).to_contain_text("130 tickets")

    (prd,) = app.pm.items("/api/artifacts")
    assert prd["based_on"] == [{"source_id": source["source_id"]}]
    app.pm.approve(prd)
    app.open(f"/documents/{prd['artifact_id']}/publish")
    expect(page.locator(".sent-quotations")).to_contain_text("130 tickets")
    app.audit("quotations to send")
    app.pm.delete(f"/api/sources/{source['source_id']}", 204, confirm=True)
    page.reload()
    app.sees("This cites something that was forgotten")
    app.audit("forgotten source")
    app.press("Remove the quotations")
    expect(page.get_by_text("130 tickets")).to_have_count(0)
