"""Nothing that the PM typed is lost, and nothing that they typed runs."""

import re

from playwright.sync_api import expect

from tests.support.pm import eventually

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
WAKING = {"status": 503, "json": {"code": "unavailable", "detail": "The database is waking."}}


def lose_the_answer(route):
    route.fetch()
    route.abort()


def test_a_message_outlasts_a_lost_answer_and_a_waking_database_and_arrives_once(app):
    app.expect_errors("ERR_FAILED", "503")
    session = app.pm.session()
    held = []

    faults = [lose_the_answer, lambda route: route.fulfill(**WAKING), held.append]
    app.page.route("**/messages", lambda route: faults.pop(0)(route))
    app.open(f"/sessions/{session}")
    app.message_box.fill("/decide No email in v1")
    app.press("Send")
    while not held:
        app.page.wait_for_event("requestfinished")
    app.go("Decisions")
    app.page.go_back()
    expect(app.message_box).to_have_value("/decide No email in v1")
    expect(app.message_box).not_to_be_editable()
    held[0].continue_()
    expect(app.message_box).to_have_value("")
    expect(app.page.get_by_role("article", name="Decision D-1")).to_be_visible()
    assert len(app.pm.events(session, "message")) == 1

    faults += [held.append, lambda route: route.continue_()]
    app.message_box.fill("Once is enough")
    app.press("Send")
    while len(held) < 2:
        app.page.wait_for_event("requestfinished")
    held[1].fetch()
    app.page.reload()
    expect(app.message_box).to_have_value("Once is enough")
    app.press("Send")
    expect(app.message_box).to_have_value("")
    assert len(app.pm.events(session, "message")) == 2


def test_a_form_sent_again_after_a_lost_answer_and_a_reload_records_once(app):
    app.expect_errors("ERR_FAILED")
    project = app.pm.post("/api/projects", name="Alerts")
    app.open(f"/projects/{project['project_id']}")
    app.page.route("**/api/decisions", lose_the_answer, times=1)
    app.press("Record a decision")
    app.field("What was decided?").fill("No email in v1")
    app.press("Record")
    app.sees("cannot be reached")
    app.page.reload()
    app.press("Record a decision")
    app.submit("Record")
    assert len(app.pm.items("/api/decisions")) == 1


def test_each_tab_keeps_its_own_edits_and_approving_asks_about_them(app):
    artifact = app.pm.artifact(app.pm.session(), "Start.")
    path = f"/documents/{artifact['artifact_id']}"
    app.open(f"{path}/edit")
    app.editor.fill("From the first tab.")
    second = app.new_tab(path)
    second.press("Approve")
    second.sees("in the editor of another tab")
    second.press("Cancel")
    second.follow("Edit")
    expect(second.editor).to_have_text("Start.")
    second.editor.fill("From the second tab.")
    second.press("Save for review")
    second.sees("Version 2")
    app.page.reload()
    expect(app.editor).to_have_text("From the first tab.")

    app.page.close()
    eventually(lambda: len(second.page.evaluate("navigator.locks.query()")["held"]) == 1)
    second.page.reload()
    second.press("Approve")
    second.audit("approve-unsaved")
    second.follow("Back to my edits")
    expect(second.editor).to_have_text("From the first tab.")


def test_a_lost_connection_is_shown_and_what_was_typed_outlasts_it_and_a_sign_in(app):
    app.expect_errors("ERR_FAILED", "401")
    app.open(f"/sessions/{app.pm.session()}")
    app.message_box.fill("Half a thought")
    app.page.route("**/*", lambda route: route.abort())
    app.sees("Connection lost")
    app.audit("offline")
    app.go("Settings")
    app.sees("How you like to work")
    app.page.go_back()
    app.page.unroute("**/*")
    expect(app.page.get_by_text("Connection lost")).to_have_count(0)

    app.page.evaluate("localStorage.setItem('whyledger.token', 'expired')")
    app.sees("Your sign-in is no longer valid")
    app.audit("sign-in")
    app.field("Sign-in link").fill(f"{app.url}/#token={app.token}")
    app.press("Sign in")
    expect(app.message_box).to_have_value("Half a thought")

    app.page.route("**/*.svg", lambda route: route.abort())
    app.page.evaluate("localStorage.removeItem('whyledger.token')")
    app.page.reload()
    expect(app.page.locator(".splash img")).not_to_have_js_property("naturalWidth", 0)


def test_an_edit_outlasts_a_reload_and_a_version_conflict(app):
    app.expect_errors("409")
    text = "# Alerts PRD\r\n\r\nFirst part.\r\n\r\nMiddle.\r\n\r\nMore.\r\n\r\nLast part."
    artifact = app.pm.artifact(app.pm.session(), text)
    path = f"/api/artifacts/{artifact['artifact_id']}"
    app.open(f"/documents/{artifact['artifact_id']}")
    app.follow("Edit")
    app.editor.press("Control+End")
    app.page.keyboard.type(" Mine.")
    app.page.reload()
    expect(app.editor).to_contain_text("Last part. Mine.")

    def save_theirs_first(route):
        if route.request.method == "PUT" and app.pm.get(path)["version"] == 1:
            app.pm.put(path, content=text.replace("First", "Their"), version=1)
        route.continue_()

    app.page.route(f"**{path}", save_theirs_first)
    app.press("Save for review")
    app.sees("Version 2 was saved while you were editing")
    app.audit("conflict")
    app.press("Combine both")
    app.press("Save for review")
    expect(app.page.get_by_role("article")).to_contain_text(re.compile("Their part.*Mine.", re.S))

    app.go("History")
    app.page.locator("summary", has_text="Version 1").click()
    app.press("Restore version 1")
    app.sees("Version 1 is back, as version 4.")
    assert app.pm.get(path)["content"] == text


def test_markup_stays_text_on_every_screen(app):
    session = app.pm.session(project=MARKUP, title=MARKUP)
    app.pm.say(session, f"/decide {MARKUP} because [this](javascript:alert(1)) {MARKUP}")
    app.pm.say(session, "/why D-1")
    content = f"{MARKUP} (D-1)\n\n[click](javascript:alert(1))\n\n| a |\n|---|\n| {MARKUP} |"
    app.pm.artifact(session, content, title=MARKUP)

    def holds_only_text():
        expect(app.page.locator("main .loading")).to_have_count(0)
        expect(app.page.get_by_role("main")).to_contain_text(MARKUP)
        expect(
            app.page.locator("#root :is(script, img[onerror], [href^=javascript])")
        ).to_have_count(0)

    app.open(f"/sessions/{session}")
    app.sees("Why:")
    holds_only_text()
    app.follow("Decision D-1")
    app.sees("What rests on it")
    holds_only_text()
    app.page.get_by_role("region", name="What rests on it").get_by_role("link").first.click()
    expect(app.page.get_by_role("cell")).to_have_text(MARKUP)
    holds_only_text()
    app.go("Publishing")
    app.page.locator(".item summary").click()
    expect(app.page.get_by_role("cell")).to_have_text(MARKUP)
    holds_only_text()


def test_what_is_unknown_says_so(app):
    app.expect_errors("404")
    app.open("/documents/00000000-0000-4000-8000-000000000000")
    expect(app.page.get_by_role("alert")).to_contain_text("no such")
    app.open("/no/such/screen")
    app.sees("There is nothing here")
