"""A second person joins, reviews, and asks why."""

import re

from playwright.sync_api import expect

from tests.support.pm import PM

PRD = "# Trial\n\nTrials last 30 days (D-1).\n\nA card is optional.\n"
CHAT = "Between us, the quokka contract depends on this"


def test_a_second_person_joins_reviews_and_gets_the_reason_but_not_the_chat(new_app, stack):
    first, second = new_app(stack), new_app(stack)
    pm, session = first.pm, first.pm.session("Shop")
    pm.say(session, CHAT)
    said = "Ana: Trials last 30 days, because buyers need a full billing cycle.\nBo: Agreed."
    source = pm.post("/api/sources", project="Shop", name="Pricing call.txt", text=said)
    path = f"/api/sources/{source['source_id']}"
    pm.post(
        f"{path}/decisions",
        turn_ids=[pm.items(f"{path}/turns")[0]["turn_id"]],
        summary="Trials last 30 days",
        reasoning="Buyers need a full billing cycle",
    )
    prd = pm.artifact(session, PRD, title="Trial")

    first.open(f"/projects/{prd['project_id']}/members")
    first.field("Require approval from someone other than the author").check()
    first.press("Invite")
    first.choose("Reviewer")
    first.submit("Create the link")
    second.page.goto(first.field("Invitation link").input_value())
    second.field("Your name").fill("Noor")
    # The server lets her in, and its answer is lost.
    second.expect_errors("ERR_FAILED")
    second.page.route("**/join", lambda route: (route.fetch(), route.abort()), times=1)
    second.press("Join the project")
    second.sees("cannot be reached")
    second.page.reload()
    second.press("Join the project")
    second.sees("Needs attention")
    expect(second.button("Record a decision")).to_have_count(0)

    first.open(f"/documents/{prd['artifact_id']}")
    expect(first.button("Approve")).to_be_disabled()
    first.press("Ask for review")
    first.submit("Ask")
    first.sees("Noor")

    second.follow("Waiting for you")
    second.follow("asks you to review version 1")
    second.page.get_by_role("button", name="Comment on line 5").press("Enter")
    second.page.keyboard.type("Optional for whom?")
    second.page.keyboard.press("Control+Enter")
    expect(second.page.get_by_role("link", name="Edit")).to_have_count(0)

    first.field("Your reply").fill("For everyone")  # it appears with no reload
    first.press("Reply")
    expect(first.page.locator(".said")).to_have_count(2)
    second.audit("review")
    second.press("Resolve the thread")
    second.press("Show 1 resolved thread")
    second.sees("For everyone")
    second.press("Approve")
    second.has_status("Approved")
    assert pm.items(f"/api/artifacts/{prd['artifact_id']}/reviews")[0]["acted_by_name"] == "Noor"

    second.go("Settings")
    second.field("Name of a new token").fill("Laptop")
    second.press("Make a token")
    configuration = second.page.get_by_text("claude mcp add").inner_text()
    agent = PM(stack.url, re.search(r"wlp_[\w-]+", configuration)[0])
    call = {"name": "propose_decision", "arguments": {"summary": "Trials can be extended"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    agent.post("/mcp", 200, **request)
    second.press("Revoke Laptop")
    second.submit("Revoke")
    agent.post("/mcp", 401, **request)

    second.page.goto(f"{stack.url}/projects/{prd['project_id']}/proposals")
    second.sees("Proposed by Noor")
    second.press("Take it back")
    second.sees("Nothing to review")
    second.press("Propose")
    second.field("What should be decided?").fill("Trials need no card")
    second.submit("Propose")
    expect(second.page.locator(".inbox > li")).to_contain_text(["Trials need no card"])

    second.go("Shop")
    second.page.get_by_role("textbox", name="Ask why").fill("Why do trials last 30 days?")
    second.page.keyboard.press("Enter")
    for text in ("Buyers need a full billing cycle", "Pricing call", "by Ana"):
        second.sees(text)
    second.send("/why quokka contract")
    second.sees("Nothing is recorded about that")
    expect(second.page.locator("body")).not_to_contain_text("Between us")
    second.expect_errors("404")
    second.page.goto(f"{stack.url}/sessions/{session}")
    second.sees("no such session")


def test_a_first_token_is_in_its_configuration_although_other_reads_are_slow(app):
    app.open("/settings")
    app.field("Name of a new token").fill("Laptop")
    held = []
    app.page.route(re.compile(r"/api/(?!tokens|activity)"), lambda route: held.append(route))
    app.page.route("**/api/activity", lambda route: route.fulfill(json={}))  # all has changed
    app.press("Make a token")
    first_shown = app.page.get_by_text("claude mcp add").inner_text()
    assert held
    assert "wlp_" in first_shown
