from playwright.sync_api import expect

from tests.support.memory import Engines
from tests.support.publishing import PRD
from tests.support.sandbox import Sandbox
from tests.support.scripted_model import ScriptedModel, passes_check
from tests.support.scripted_wire import KEY

TOKEN = "ATATT-second-site"


def script(request):
    if "report_codes" in request.tools:
        return passes_check(request)
    if request.shape:
        return Engines()(request)
    return "Hello from your model." if request.prompt == "Are you there?" else PRD


def test_a_new_user_connects_a_model_and_a_site_from_the_page_and_publishes_there(app):
    with ScriptedModel(script, environ=False) as model, Sandbox().running() as site:
        app.open()
        app.press("Skip for now")
        app.page.reload()
        app.sees("Start a project")
        app.sees("No model connected")
        expect(app.page.get_by_role("region", name="Get set up")).to_have_count(0)
        app.page.evaluate(f"localStorage.removeItem('whyledger.setup-skipped.{app.pm.user_id}')")
        app.page.reload()
        app.press("Connect a model")
        app.field("Provider").select_option(label="Your own server")
        app.field("Server address").fill(f"{model.url}/v1")
        app.field("Model name").fill("scripted")
        app.field("API key").fill("mistyped")
        app.press("Test")
        app.sees("Check the API key in Settings")
        app.field("API key").fill(KEY)
        app.press("Test")
        app.sees("called a tool correctly")
        app.audit("the model's form")
        app.submit("Save")

        app.press("Connect your site")
        app.field("Site address").fill(f"{site.url}/wiki/spaces/DEMO/overview")
        app.field("Email").fill("pm@example.com")
        app.field("API token").fill(TOKEN)
        app.press("Test")
        app.sees("Jira knows you as")
        app.audit("the site's form")
        stored = app.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
        assert TOKEN not in stored
        assert KEY not in stored
        app.submit("Save")
        expect(app.page.get_by_role("region", name="Get set up")).to_have_count(0)

        app.press("Start a project")
        app.field("Name").fill("Alerts")
        app.submit("Create project")
        app.press("Talk it through")
        app.send("Are you there?")
        app.sees("Hello from your model.")
        app.send("/draft prd Alerts PRD")
        app.page.get_by_role("log").get_by_role("link", name="Alerts PRD").last.click()
        app.press("Approve")
        app.follow("Publish…")
        app.field("Space key").fill("DEMO")
        app.press("Publish")
        app.sees("Version 1 is published in Confluence")
        (page,) = site.pages
        assert "Push only, no email." in page["body"]
        app.pm.delete("/api/connections/model")  # the stack outlives this server
