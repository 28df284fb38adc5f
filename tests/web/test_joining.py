from playwright.sync_api import expect

from tests.support.cognito import Cognito
from tests.support.team import invitation


def test_an_invitation_outlasts_the_sign_in_and_whoever_leaves_keeps_their_chat(app, stack):
    app.expect_errors("404")
    owner = stack.pm()
    project_id = owner.post("/api/projects", name="Shop")["project_id"]
    code = invitation(owner, project_id, "viewer")
    with Cognito(stack, app.pm.user_id).running() as cognito:
        app.page.goto(f"{cognito.page_url}/join#code={code}")
        app.press("Sign in")
        expect(app.button("Join the project")).to_be_visible()
        app.audit("invitation")
        app.press("Join the project")
        app.go("Members")
        session = app.pm.session(project_id, title="My own thoughts")
        app.press(f"Actions for {app.pm.user_id}")
        app.press("Leave")
        app.submit("Leave")
        app.page.goto(f"{cognito.page_url}/sessions/{session}")
        app.press("Erase it")
        app.submit("Erase the conversation")
        app.page.goto("about:blank")
    assert app.pm.items("/api/sessions") == app.pm.items("/api/projects") == []
