"""Links inside a document, in the reader and in the sandbox's view."""

from playwright.sync_api import expect

FILLER = "".join(f"Paragraph {number}.\n\n" for number in range(260))
PRD = f"""---
owner: secret
---
# Boats

[TOC]

Fines are [explained below](#late-returns).[^fine] <!-- secret -->

> [!WARNING]
> A booking that nobody takes up is
> given away.

{FILLER}## Late returns

Back to [the top](#boats).

{FILLER}[^fine]: Five pounds.
"""


def follow_links(page):
    def link(name):
        return page.get_by_role("link", name=name, exact=True)

    heading = page.get_by_role("heading", name="Late returns")
    expect(page.get_by_text("A booking that nobody takes up is given away.").first).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("secret")
    for name in ("explained below", "Late returns"):
        expect(heading).not_to_be_in_viewport()
        link(name).click()
        expect(heading).to_be_in_viewport()
        link("the top").click()
        expect(link("explained below")).to_be_in_viewport()
    link("[1]").click()
    expect(page.get_by_text("Five pounds.").first).to_be_in_viewport()


def test_links_contents_and_footnotes_lead_to_their_places(app):
    prd = app.pm.artifact(app.pm.session(), PRD, title="Boats")
    app.open(f"/documents/{prd['artifact_id']}")
    follow_links(app.page)
    expect(app.page.get_by_role("note")).to_contain_text("Warning")

    prd = app.pm.publish(app.pm.approve(prd))
    with app.page.expect_popup() as opened:
        app.page.reload()
        app.follow("Open in Confluence")
    follow_links(opened.value)
