import threading

import pytest
from playwright.sync_api import expect

from tests.support.memory import Engines
from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel, call, calls, http_error


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(environ=False) as scripted, pytest.MonkeyPatch.context() as patch:
        for name, value in scripted.env.items():
            patch.setenv(name, value)
        yield scripted


@pytest.fixture(scope="module")
def stack_with_model(new_stack, model):
    with new_stack(model=model.env["WHYLEDGER_MODEL"]) as running:
        yield running


@pytest.fixture
def app(new_app, stack_with_model):
    return new_app(stack_with_model)


def test_text_shows_as_it_is_written_and_a_recorded_decision_can_be_undone(app, model):
    said = "We launch in Germany first because support speaks German"
    go_on = threading.Event()

    def script(request):
        if "write_ledger" not in request.tools:
            return http_error(400, "Only the conversation is scripted.")
        if request.results:
            go_on.wait(120)
            return "Next, **which cities**? ![chart](https://127.0.0.1/chart.png)"
        decide = call(
            "write_ledger",
            summary="We launch in Germany first",
            quote="We launch in Germany first",
            reasoning="support speaks German",
        )
        plan = call("set_plan", goal="Plan the launch", steps=["Pick a market", "Draft the PRD"])
        return calls(decide, plan, text="Let me note that down. ")

    model.script = script
    app.open(f"/sessions/{app.pm.session()}")
    log = app.page.get_by_role("log")
    try:
        app.send(said)
        expect(log).to_contain_text("Let me note")
        card = app.page.get_by_role("article", name="Decision D-1")
        expect(card).to_contain_text("support speaks German")
        app.sees("Working…")
    finally:
        go_on.set()
    expect(log.locator("strong", has_text="which cities")).to_be_visible()
    expect(log.get_by_text("Let me note")).to_have_count(1)
    expect(log.locator("img")).to_have_count(0)
    expect(app.page.get_by_role("region", name="Plan")).to_contain_text("Draft the PRD")
    expect(log.get_by_text("Why:")).to_have_count(1)

    model.script = "Berlin is the largest."
    app.send("Which city in Germany?")
    app.sees("Berlin is the largest.")
    drew_on = app.page.get_by_text("What this reply drew on")
    expect(drew_on).to_have_count(2)  # streamed text shows before its turn has ended
    drew_on.last.click()
    expect(log.locator("details[open]")).to_contain_text("We launch in Germany first")
    app.audit("model-chat")

    card.get_by_role("button", name="Undo").click()
    expect(card).to_contain_text("Undone")
    assert app.pm.items("/api/decisions") == []


def test_several_decisions_are_one_list_and_their_reasons_are_asked_for_once(app, model):
    entries = [{"summary": "Bill yearly"}, {"summary": "No invoices"}, {"summary": "Use euros"}]
    entries[2]["reasoning"] = "our buyers are in Lisbon"
    answers = {
        "Bill yearly. No invoices. Use euros, our buyers are in Lisbon. When?": calls(
            call("write_ledger", entries=entries),
            call("offer_options", options=["Ship in May", "Ship in June"]),
        )
    }
    model.script = lambda request: "Fine." if request.results else answers.get(request.prompt, "Ok")
    session = app.pm.session()
    app.open(f"/sessions/{session}")
    app.send(*answers)
    expect(app.button("Undo all 3")).to_be_visible()
    expect(app.page.get_by_role("article")).to_have_count(0)

    app.send("Hold on")
    app.press("Show it")
    expect(app.button("Ship in May")).to_be_focused()
    app.pm.artifact(session)
    card = app.page.get_by_role("article", name="Missing reasons")
    card.get_by_label("D-2: No invoices").fill("Nobody reads them")
    app.audit("missing-reasons")
    app.press("Save 1 reason")
    expect(card.get_by_role("textbox")).to_have_count(1)
    reasons = {each["ref"]: each["reasoning"] for each in app.pm.items("/api/decisions")}
    assert (reasons["D-1"], reasons["D-2"]) == (None, "Nobody reads them")


def test_a_failed_turn_says_why_and_can_be_sent_again(app, model):
    model.script = http_error(401, "Incorrect API key provided")
    app.open(f"/sessions/{app.pm.session()}")
    app.send("What is left to decide?")
    expect(app.button("Send again")).to_be_visible()
    app.audit("failed-turn")
    model.script = "Only the price."
    app.press("Send again")
    app.sees("Only the price.")


def test_forgetting_a_fact_offers_to_forget_what_it_was_learned_from(app, model):
    model.script = Engines(facts={"Quokka": {"text": "Quokka signs in May"}})
    notes = "Sales: Quokka will sign\nLegal: Yes, Quokka has the papers"
    app.pm.post("/api/memory/files", project="Alerts", name="Pipeline", text=notes)
    (fact,) = eventually(lambda: app.pm.items("/api/memory", tier="L2"))
    app.open(f"/projects/{fact['project_id']}/memory")
    app.choose("Facts")
    app.page.locator("summary", has_text="Quokka signs in May").click()
    app.press("Forget")
    app.page.get_by_role("checkbox", name="Quokka will sign").check()
    app.audit("forget")
    app.submit("Forget for good")
    found = app.pm.post("/api/memory/search", query="Quokka", tiers=["L1"])["items"]
    assert [each["text"] for each in found] == ["Yes, Quokka has the papers"]
