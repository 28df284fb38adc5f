from playwright.sync_api import expect

from whyledger.db.database import jsonb
from whyledger.ledger import events
from whyledger.ledger.events import MessageEvent, NoticeEvent
from whyledger.ledger.parts import markdown


def in_session(app, **body):
    session = app.pm.session(**body)
    app.open(f"/sessions/{session}")
    return session


def test_resuming_says_where_things_were_left_and_finishing_asks_what_to_keep(app):
    page = app.page
    notes = "What competitors charge for price alerts:\nWho|Price\n-|-\nAcme|`4*3*2` euros"
    app.pm.post("/api/memory/files", project="Alerts", name="Market notes", text=notes)
    session = in_session(app)
    app.send("Is the price per seat?", "Question")
    app.send("What do competitors charge for price alerts?", "Research")
    sources = page.get_by_role("article", name="Research sources")
    expect(sources).to_contain_text("Market notes")
    expect(sources).to_contain_text("nothing outside")
    expect(page.locator("blockquote").get_by_role("cell")).to_have_text(["Acme", "4*3*2 euros"])
    app.audit("research")

    app.press("Session actions")
    app.press("Pause")
    app.press("Resume session")
    app.sees("Still open, Q-1: Is the price per seat?")
    app.press("Resolve Q-1")
    app.field("Answer").fill("Charge per seat")
    app.field("Record the answer as a decision").check()
    app.submit("Resolve")
    app.sees("Nothing is open.")
    expect(page.get_by_role("article", name="Decision D-1")).to_contain_text("Charge per seat")

    app.press("Session actions")
    app.press("Finish")
    app.submit("Finish session")
    page.get_by_role("region", name="Research findings").get_by_role("checkbox").first.check()
    app.audit("findings")
    app.press("Keep these")
    app.sees("Kept in the project")
    assert app.pm.items(f"/api/sessions/{session}/findings")[0]["kept"]


def test_a_decision_shows_once_and_as_typed_whichever_release_stored_its_reply(app, stack):
    session = app.pm.session()
    app.pm.say(session, "/decide Bill yearly because of cash flow")
    with stack.services.db.transaction() as tx:  # as 0.1.0 stored it
        whole = markdown(app.pm.events(session, "reply")[0]["text"])
        tx.run("UPDATE turns SET reply = %s WHERE session_id = %s", (jsonb(whole), session))
    app.pm.say(session, "/decide Show a grid because 5*3*2 fits __all__")
    app.open(f"/sessions/{session}")
    log = app.page.get_by_role("log")
    expect(log.get_by_role("article", name="Decision D-2")).to_be_visible()
    expect(log.get_by_text("Why: because of cash flow")).to_have_count(1)
    expect(log.get_by_text("Why: 5")).to_have_count(1)
    app.send("D-2")
    expect(log.get_by_text("Why: 5*3*2 fits __all__")).to_have_count(2)

    app.message_box.fill("/change D-9 Show a list")
    app.press("Send")
    app.sees("Nothing was changed")
    expect(app.message_box).to_have_value("/change D-9 Show a list")

    app.choose("Options")
    app.message_box.fill("Free | Pro")
    app.press("Send")
    app.sees("Write two or more options")
    app.send("Free | Pro\nPro only", "Options")
    expect(app.button("Free | Pro")).to_be_visible()


def test_the_composer_keeps_a_decision_whole_and_its_undo_can_be_taken_back(app):
    in_session(app)
    app.send("Block exports because of legal hold", "Decision", reason="counsel asked | twice")
    card = app.page.get_by_role("article", name="Decision D-1")
    expect(card).to_contain_text("Why: counsel asked | twice")
    app.press("Undo")
    expect(card).to_contain_text("Undone")
    app.button("Put back in force").dblclick(delay=200)
    expect(app.button("Undo")).to_be_visible()
    (decision,) = app.pm.items("/api/decisions")
    assert decision["summary"] == "Block exports because of legal hold"

    app.send("Allow exports because of legal hold", "Decision")
    app.press("Replace D-1 with D-2")
    expect(card).to_contain_text("Replaced")


def test_a_long_session_opens_at_its_end_and_reads_back_on_request(app, stack):
    session = app.pm.session()
    with stack.services.db.transaction() as tx:
        for number in range(1, 1001):
            events.emit(tx, session, MessageEvent(text=f"Question {number}."))
            events.emit(tx, session, NoticeEvent(text=f"Answer {number}."))
    pages = []
    app.page.on("response", lambda each: "/events" in each.url and pages.append(each))
    app.open(f"/sessions/{session}")
    expect(app.page.get_by_text("Answer 1000.")).to_be_in_viewport()
    assert sum(len(each.json()["items"]) for each in pages) < 100

    app.press("Show earlier messages")
    expect(app.page.get_by_text("Question 921.")).to_be_attached()
    expect(app.page.get_by_text("Question 961.")).to_be_in_viewport()


def test_polling_slows_when_idle_and_stops_in_a_hidden_tab(app):
    page = app.page
    page.clock.install()
    # Counted in the page and answered there, so that the count does not depend on real time.
    count_polls = """() => {
        window.polls = 0;
        const send = window.fetch;
        window.fetch = async (request) => {
            if (!request.url.includes("/events")) return send(request);
            window.polls++;
            return Response.json({items: [], next: null});
        };
    }"""
    hide = """(state) => {
        Object.defineProperty(document, "visibilityState", {value: state, configurable: true});
        document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
    }"""

    def polls_in(seconds, step=2):
        page.evaluate("window.polls = 0")
        for _ in range(seconds // step):
            page.clock.run_for(step * 1000)
        return page.evaluate("window.polls")

    in_session(app)
    app.sees("What are you working on?")
    page.evaluate(count_polls)
    app.message_box.press("a")
    assert polls_in(20) >= 4
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    assert 1 <= polls_in(60, step=4) <= 3
    page.evaluate(hide, "hidden")
    assert polls_in(120, step=10) == 0
    page.evaluate(hide, "visible")
    assert polls_in(60, step=10) >= 1
