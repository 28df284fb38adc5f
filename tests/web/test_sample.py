"""The sample tells the whole story, and never reaches a site of the PM's own."""

from playwright.sync_api import expect

from tests.support.sandbox import Sandbox

TICKETS = ["Allow notifications", "Hear about a drop"]


def open_sample(app):
    app.open()
    app.press("Explore a sample project")
    trace = app.page.get_by_role("region", name="Trace", exact=True)
    expect(trace.locator(".parts .badge")).to_have_text(["Done", "In Progress"])
    return trace


def walk_on_a_phone(app):
    """The screens that only a project with sources and tickets has."""
    for screen, landmark in (("Inbox", "Testers were woken"), ("Documents", "Price alerts PRD")):
        app.press("Open the sidebar")
        app.page.get_by_role("navigation").get_by_role("link", name=screen).click()
        app.sees(landmark)
        app.fits(screen)
    app.follow("Price alerts stories")
    for tab, landmark in (("Publishing", "5 issues"), ("Tickets", "In Progress")):
        app.go(tab)
        app.sees(landmark)
        app.fits(tab)


def test_the_trace_leads_from_the_meeting_to_the_tickets_and_the_sample_can_be_made_again(app):
    pm, page = app.pm, app.page
    with Sandbox().running() as own:
        pm.put("/api/connections/atlassian", site=own.url, email="pm@example.com", token="t")
        trace = open_sample(app)
        expect(trace.locator("blockquote")).to_contain_text("Deliver alerts by push alone")
        expect(trace.locator(".history li")).to_contain_text(
            ["not ready until the autumn", "by Head of Product · recorded in place of D-1"]
        )
        app.audit("trace")
        page.set_viewport_size({"width": 375, "height": 700})
        page.emulate_media(color_scheme="dark")
        app.audit("trace-on-a-phone")
        for link, heading in (("Delivery", "Delivery"), (TICKETS[1], f"US-3: {TICKETS[1]}")):
            trace.get_by_role("link", name=link, exact=True).press("Enter")
            expect(page.get_by_role("heading", name=heading)).to_be_focused()
            app.fits(heading)
            page.go_back()
        app.follow("S-1 · Scoping meeting")
        app.sees("Push works today")
        app.fits("source")
        walk_on_a_phone(app)
        assert len(pm.items("/api/proposals")) == 2

        def stored():
            lists = ("projects", "sources", "decisions", "questions", "artifacts", "sessions")
            return [len(pm.items(f"/api/{each}")) for each in lists]

        open_sample(app)
        assert stored() == [1, 1, 3, 1, 2, 1]
        page.goto("about:blank")
        pm.delete(f"/api/projects/{pm.items('/api/projects')[0]['project_id']}", confirm=True)
        open_sample(app)
        assert stored() == [1, 1, 3, 1, 2, 1]
        assert {each["status"] for each in pm.items("/api/artifacts")} == {"published"}
        assert own.exchanges == []
