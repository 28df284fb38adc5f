from playwright.sync_api import expect


def test_a_decision_is_recorded_reworded_retracted_and_put_back_outside_the_chat(app):
    app.expect_errors("409")
    page, session = app.page, app.pm.session()
    app.open(f"/sessions/{session}")
    app.go("Decisions")
    app.sees("No decisions yet")
    app.press("Record a decision")
    app.choose("Constraint")
    app.field("What was decided?").fill("Data stays in the EU because of the contract")
    app.field("Options turned down").fill("US, with a waiver\n\n Anywhere ")
    app.field("Decided by").fill("Legal")
    app.field("Decided on").fill("2024-03-05")
    app.audit("record-decision")
    app.submit("Record")
    detail = page.get_by_role("article")
    expect(detail).to_contain_text("Constraint D-1 · Mar 5, 2024 · Decided by Legal")
    expect(detail.locator(".bullets li")).to_have_text(["US, with a waiver", "Anywhere"])
    (decision,) = app.pm.items("/api/decisions")
    assert decision["session_id"] is None

    app.press("Reword")
    app.field("Wording").fill("Data stays in Europe")
    path = f"/api/decisions/{decision['decision_id']}"

    def amend_first(route):
        app.pm.post(f"{path}/amend", reasoning="clause 7")
        route.continue_()

    page.route("**/amend", amend_first, times=1)
    app.press("Save")
    expect(page.get_by_role("alert")).to_contain_text("Why: clause 7")
    expect(app.field("Wording")).to_have_value("Data stays in Europe")
    app.audit("reworded-meanwhile")
    app.submit("Save mine")
    saved = app.pm.get(path)
    assert (saved["summary"], saved["reasoning"]) == ("Data stays in Europe", "clause 7")

    app.press("Retract")
    app.field("Why?").fill("the contract ended")
    app.submit("Retract D-1")
    app.sees("None in force")

    rows = page.locator(".decision-row")
    app.choose("On a date")
    app.field("In force at the end of").fill("2024-03-06")
    expect(rows).to_contain_text("in the EU")
    expect(detail.get_by_role("heading", level=2)).to_contain_text("in the EU")
    expect(detail).to_contain_text("Today: Retracted Data stays in Europe")
    app.audit("on-a-date")
    app.field("In force at the end of").fill("2024-03-04")
    app.sees("None in force")

    app.choose("In force")
    app.press("Put back in force")
    app.field("Why?").fill("it was renewed")
    app.submit("Put D-1 back")
    expect(rows).to_have_count(1)
    steps = ["recorded", "new reason", "in Europe", "the contract ended", "it was renewed"]
    expect(page.locator(".history li")).to_contain_text(steps)
    app.audit("history")


def test_a_new_decision_may_replace_its_like_and_undoing_it_asks_if_a_document_rests_on_it(app):
    session = app.pm.session(title="Channels")
    old = app.pm.decide(session, "No email notifications in v1")
    app.pm.artifact(session, "There is no email (D-1).")
    app.open(f"/projects/{old['project_id']}/decisions")
    app.press("Record a decision")
    app.field("What was decided?").fill("Ship email notifications in v1")
    app.submit("Record")
    app.sees("Does D-2 replace this one?")
    app.press("Replace D-1 with D-2")
    app.follow("Alerts PRD")
    app.sees("Now: D-2 Ship email notifications in v1")

    app.pm.artifact(session, "There is email (D-2).", title="Email spec")
    app.follow("D-2")
    app.press("Undo the change")
    expect(app.page.get_by_role("dialog")).to_contain_text("Email spec")
    assert [each["ref"] for each in app.pm.items("/api/decisions")] == ["D-2"]
    app.submit("Undo D-2")
    assert [each["ref"] for each in app.pm.items("/api/decisions")] == ["D-1"]
    app.press("Put back in force")
    app.submit("Put D-2 back")
    expect(app.button("Undo the change")).to_be_visible()
    assert [each["ref"] for each in app.pm.items("/api/decisions")] == ["D-2"]


def test_a_vendor_is_replaced_its_dependants_are_settled_and_a_feature_is_deferred(app):
    pm, page, session = app.pm, app.page, app.pm.session(title="Vendors")
    vendor = pm.decide(session, "Use Stripe Billing", "We take cards with it", tags=["vendors"])
    app.open(f"/sessions/{session}")
    app.send("#Tax Use Stripe Tax, because of VAT", "Decision", "It is built in")
    tax = pm.items("/api/decisions")[-1]
    assert (tax["summary"], tax["tags"]) == ("Use Stripe Tax, because of VAT", ["tax"])
    pm.decide(session, "Cards are updated in the hosted portal", "D-1 has one")
    pm.decide(session, "Stripe webhooks fill the entitlement table")
    pm.decide(session, "Each dunning email links to the portal")
    app.open(f"/projects/{vendor['project_id']}/decisions")
    app.follow("Each dunning email")
    for label, typed in (("Add a tag", "Dunning"), ("Link D-5", "d3")):
        app.field(label).fill(typed)
        app.field(label).press("Enter")
        expect(page.locator(".properties")).to_contain_text("D-3" if typed == "d3" else "#dunning")

    app.press("#vendors")
    expect(page.locator(".decision-row")).to_have_count(1)
    app.follow("Use Stripe Billing")
    app.press("#vendors")
    app.press("Change")
    app.field("What holds instead?").fill("Use Chargebee")
    app.field("Why?").fill("Sales needs quotes")
    app.submit("Replace D-1")
    waiting = page.locator(".dependant .ref")
    expect(waiting).to_have_text(["D-3", "D-2", "D-4"])
    app.audit("dependants")
    app.press("Change D-2")
    app.field("What holds instead?").fill("Use Avalara")
    app.submit("Replace D-2")
    app.press("Keep D-4")
    app.field("Why?").fill("Stripe still takes the cards")
    app.submit("It still holds")
    app.press("Retract D-3")
    app.field("Why?").fill("Chargebee's portal comes next year")
    app.field("Come back to it on").fill("2100-03-01")
    app.submit("Defer D-3")
    expect(waiting).to_have_text(["D-5"])

    app.follow("Reversals")
    expect(page.get_by_role("article", name="Reversal of D-3")).to_contain_text("Mar 1, 2100")
    replaced = page.get_by_role("article", name="Reversal of D-1")
    expect(replaced).to_contain_text("Why then: We take cards with it")
    expect(replaced).to_contain_text("Why it changed: Sales needs quotes")
    app.audit("reversals")


def test_an_open_trace_strikes_out_the_words_of_a_successor_that_is_reworded(app):
    session = app.pm.session()
    old = app.pm.decide(session, "Use Stripe")
    new = app.pm.decide(session, "Use Adyen", supersedes=old["decision_id"])
    app.open(f"/projects/{old['project_id']}/decisions/{old['decision_id']}")
    holding = app.page.locator(".history .strong")
    expect(holding).to_have_text(["Use Adyen"])
    app.pm.post(f"/api/decisions/{new['decision_id']}/amend", summary="Use Adyen in Europe")
    expect(holding).to_have_text(["Use Adyen in Europe"])
