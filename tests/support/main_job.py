"""From a conversation to a published PRD and stories, with no model."""

import httpx

from tests.support.pm import SIGNED_IN


def read(url):
    """Open a link as the signed-in browser does."""
    with httpx.Client(headers={"Accept": "text/html"}, trust_env=False, verify=False) as http:
        response = http.get(url)
        if response.is_redirect:
            sign_in = response.next_request.url
            token = SIGNED_IN[f"http://127.0.0.1:{sign_in.port}"]
            passed = http.post(sign_in, headers={"Authorization": f"Bearer {token}"})
            response = http.get(passed.json()["url"])
    assert response.status_code == 200
    return response.text


def drafted(pm, session, message):
    before = len(pm.items(f"/api/sessions/{session}/artifacts"))
    assert pm.say(session, message)["status"] == "done"
    artifacts = pm.items(f"/api/sessions/{session}/artifacts")
    assert len(artifacts) == before + 1
    artifact = pm.settled(artifacts[0])
    assert (artifact["status"], artifact["error"]) == ("review", None)
    return artifact


def revised_and_published(pm, artifact, feedback):
    revised = pm.act(artifact, "review", action="request_revision", feedback=feedback)
    assert (revised["status"], revised["version"], revised["error"]) == ("review", 2, None)
    published = pm.publish(pm.approve(revised))
    assert (published["status"], published["error"]) == ("published", None)
    return published


def main_job(pm, project="Alerts"):
    """Returns the published PRD and stories."""
    session = pm.session(project)
    pm.say(session, "/decide Send alerts by push only because field engineers never read email")
    pm.say(session, "/decide Cap alerts at five a day because pilots muted the app above that")
    pm.say(session, "/constraint Launch before the March audit because the contract requires it")

    prd = drafted(pm, session, f"/draft prd {project} PRD")
    prd = revised_and_published(pm, prd, "Say what happens at night")
    page = read(prd["external_url"])
    for words in ("push only", "never read email", "March audit"):
        assert words in page
    assert "what happens at night" not in page

    stories = drafted(pm, session, f"/draft stories {project} stories")
    stories = revised_and_published(pm, stories, "Add criteria for offline phones")
    issues = [read(each["external_url"]) for each in stories["publications"]]
    assert len(issues) == len(stories["external_id"].split(",")) >= 3
    assert any("five a day" in issue for issue in issues)
    assert all(prd["external_url"] in issue for issue in issues)
    assert pm.post(f"/api/sessions/{session}/complete")["status"] == "completed"

    next_day = pm.post("/api/sessions", 201, project=project)
    context = next_day["context"]
    assert [each["ref"] for each in context["active_decisions"]] == ["D-1", "D-2"]
    assert [each["ref"] for each in context["active_constraints"]] == ["D-3"]
    assert [each["status"] for each in context["artifact_refs"]] == ["published", "published"]
    why = pm.say(next_day["session_id"], "/why push only")["reply"]
    assert "field engineers never read email" in why
    return prd, stories
