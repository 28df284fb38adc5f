"""Memory and settings, and the page by keyboard, in the dark and on a phone."""

import gzip

from playwright.sync_api import expect

from tests.support.pm import eventually

NOTES = """Designer: Testers missed the bell icon on the product page.
Engineer: The supplier feed fails about twice a week.
"""


def test_notes_are_imported_found_and_forgotten(app):
    page = app.page
    session = app.pm.session()
    app.pm.decide(session, "Check prices once an hour", "feeds update no faster")
    app.pm.post(f"/api/sessions/{session}/pause")
    eventually(lambda: app.pm.items("/api/memory"))
    app.open(f"/sessions/{session}")
    app.go("Memory")
    page.locator("summary", has_text="D-1 · Decision").click()
    app.sees("To take this back, retract D-1")
    app.audit("memory")

    app.follow("Add sources")
    app.press("Paste text")
    app.field("Name").fill("Usability review")
    page.get_by_role("textbox", name="Text").fill(NOTES)
    app.audit("paste-text")
    app.submit("Add")
    app.go("Memory")
    app.field("Search what was said").fill("bell icon")
    found = page.locator(".passage-turn", has_text="Testers missed the bell icon")
    expect(found.locator("mark")).to_have_text(["bell", "icon"])
    app.audit("memory-search")
    page.get_by_role("article").get_by_role("link").click()
    expect(page.locator(".turn[aria-current]")).to_contain_text("Testers missed the bell icon")
    app.go("Sources")
    app.field("Search titles").fill("bell icon")
    found.get_by_role("button", name="Forget").click()
    app.submit("Forget for good")
    expect(found).to_have_count(0)
    assert "bell" not in str(app.pm.post("/api/memory/search", query="bell icon")["items"])


def test_settings_preferences_and_templates_are_saved(app):
    page = app.page
    app.expect_errors("422", "409")
    app.open("/settings")
    app.field("A new preference").fill("Keep stories under five points")
    app.press("Add")
    app.sees("You said so")
    app.field("A new preference").fill("Keep stories under eight points")
    app.press("Add")
    app.sees("It replaced “Keep stories under five points”")
    app.audit("replaced-preference")
    app.press("Undo")
    expect(page.get_by_text("eight points")).to_have_count(0)
    app.field("Keep unused").select_option("90")
    page.get_by_text("Choose for the chat").click()
    page.get_by_role("group", name="Story writer").get_by_label("Short-term").uncheck()
    expect(app.button("Use the suggestion")).to_have_count(1)
    app.field("Name of a new token").fill("Cursor")
    app.press("Make a token")
    app.sees("Copy this token now")
    app.audit("settings")

    page.locator("summary", has_text="PRD").click()
    app.field("PRD template").fill("# {{title}}\n\n{{nonsense}}")
    app.press("Save template")
    app.sees("Line 3 has the unknown slot")
    app.audit("templates")
    app.field("PRD template").fill("# {{title}}\n\n{{requirements}}")
    theirs = "# {{title}}\n\nTheir heading"
    app.pm.put("/api/templates/prd", content=theirs)
    app.press("Save template")
    app.sees("saved elsewhere while you were editing")
    assert app.pm.get("/api/templates/prd")["content"] == theirs
    app.audit("template-conflict")
    app.press("Go on with mine")
    app.press("Save template")
    app.sees("The template is saved.")

    settings = app.pm.get("/api/settings")
    assert settings["retention_days"] == 90
    assert not settings["agents"]["jira"]["long_term"]
    assert "{{requirements}}" in app.pm.get("/api/templates/prd")["content"]
    app.press("Forget: Keep stories under five points")
    expect(page.get_by_text("You said so")).to_have_count(0)

    app.choose("Dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    app.press("Sign out")
    app.sees("Sign in to WhyLedger")


def test_a_decision_is_recorded_and_a_document_approved_by_keyboard_alone(app):
    page, keys = app.page, app.page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("(each) => each === document.activeElement"):
                return
            keys.press("Tab")
        raise AssertionError(f"Tab never reached {target}")

    app.open()
    for key in ("Escape", "Enter"):
        tab_to(app.button("Start a project"))
        keys.press("Enter")
        keys.type("Keys")
        keys.press(key)
        expect(page.get_by_role("dialog")).to_have_count(0)
    tab_to(app.button("Talk it through"))
    keys.press("Enter")
    tab_to(page.get_by_role("radio", name="Message"))
    keys.press("ArrowRight")
    keys.press("Shift+Tab")
    keys.press("Shift+Tab")
    keys.type("No mouse\nit is slower\n")
    expect(page.get_by_role("article", name="Decision D-1")).to_contain_text("Why: it is slower")
    tab_to(app.button("New document"))
    keys.press("Enter")
    keys.press("Enter")
    tab_to(page.get_by_role("button", name="Approve"))
    keys.press("Enter")
    tab_to(app.button("Approve version 1"))
    keys.press("Enter")
    app.has_status("Approved")


def test_every_screen_fits_a_phone_in_the_dark(new_app, stack):
    app = new_app(stack, viewport={"width": 390, "height": 800}, color_scheme="dark")
    session = app.pm.session(title="A long title " * 8)
    app.pm.say(session, f"/decide Link to https://example.com/{'long' * 30} because it is there")
    table = "| " + " | ".join(["Something wide"] * 8) + " |\n" + "|--:" * 8 + "|\n"
    artifact = app.pm.artifact(session, f"It rests on D-1.\n\n{table}")
    app.pm.act(artifact, "review", action="request_revision", feedback="Make the table narrower")
    app.open()
    app.sees("Pick up where you left off")
    app.audit("phone-home")
    app.follow("A long title")
    app.sees("Why: it is there")
    app.audit("phone-chat")
    app.press("Show where things stand")
    app.page.get_by_role("region", name="Documents").get_by_role("link").click()
    app.sees("Something wide")
    app.audit("phone-document")
    expect(app.page.get_by_text("Something wide").first).to_have_css("text-align", "right")
    for tab, landmark in (
        ("Publishing", "The page"),
        ("History", "Imported"),
        ("Edit", "It rests on"),
    ):
        app.page.get_by_role("main").get_by_role("link", name=tab).click()
        app.sees(landmark)
        app.audit(f"phone-{tab}")
        if tab == "Publishing":
            app.page.locator("summary", has_text="Alerts PRD").click()
            expect(app.page.get_by_text("Something wide").first).to_have_css("text-align", "right")
    app.editor.fill("# One\n\nTwo")
    for key in ("Control+Home", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowRight", "Z"):
        app.editor.press(key)
    expect(app.editor).to_have_text("Zwo")
    for screen, landmark in (
        ("Alerts", "Needs attention"),
        ("Documents", "Version 2"),
        ("Memory", "Summaries"),
        ("Decisions", "it is there"),
        ("Members", "Owner"),
        ("Waiting for you", "To work in"),
        ("Settings", "Coding agents"),
    ):
        app.press("Open the sidebar")
        app.page.get_by_role("navigation").get_by_role("link", name=screen).first.click()
        app.sees(landmark)
        app.audit(f"phone-{screen}")


def test_the_first_load_is_at_most_250_kb_of_gzipped_script(app):
    scripts = []
    app.page.on("response", lambda each: each.url.endswith(".js") and scripts.append(each))
    app.open(f"/sessions/{app.pm.session()}")
    app.sees("What are you working on?")
    assert 0 < sum(len(gzip.compress(each.body())) for each in scripts) <= 250_000


def test_a_time_ages_on_a_page_that_is_left_open(app):
    decision = app.pm.decide(app.pm.session(), "Push only")
    app.page.clock.install()
    app.open(f"/projects/{decision['project_id']}/decisions/{decision['decision_id']}")
    recorded = app.page.locator(".history time")
    expect(recorded).to_have_text("just now")
    app.page.clock.fast_forward("02:10:00")
    expect(recorded).to_have_text("2 hours ago")
