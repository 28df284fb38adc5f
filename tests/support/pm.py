"""A PM at the HTTP API."""

import time
from uuid import uuid4

import httpx

BUSY = {"draft", "revision_requested", "revising", "publishing"}
SIGNED_IN = {}
"""The latest token for each server, as a browser keeps one."""
DEMO_PAGE = {"space": "DEMO"}


def eventually(condition, seconds=60):
    """The first truthy result of `condition`."""
    deadline, pause = time.monotonic() + seconds, 0.005
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return result


class PM:
    def __init__(self, url, token, user_id=None):
        self.user_id = user_id
        SIGNED_IN[url] = token
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=60,
            trust_env=False,
            verify=False,  # plain HTTP; loading certificates would only cost time
        )

    def call(self, method, path, expect=None, **options):
        """The JSON answer, which must have the status `expect`, or by default a 2xx."""
        response = self.http.request(method, path, **options)
        matches = response.status_code == expect if expect else response.is_success
        assert matches, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def get(self, path, expect=None, **params):
        return self.call("GET", path, expect, params=params or None)

    def post(self, path, expect=None, **body):
        return self.call("POST", path, expect, json=body)

    def put(self, path, expect=None, **body):
        return self.call("PUT", path, expect, json=body)

    def delete(self, path, expect=None, **params):
        return self.call("DELETE", path, expect, params=params or None)

    def items(self, path, **params):
        page = self.get(path, **params)
        if page["next"] is None:
            return page["items"]
        return page["items"] + self.items(path, **params | {"cursor": page["next"]})

    def session(self, project="Alerts", **body):
        return self.post("/api/sessions", 201, project=project, **body)["session_id"]

    def say(self, session, text=None, **body):
        """Send a message, or an `option_id`, and return the finished turn."""
        body = {"text": text} if text else body
        turn_id = self.post(f"/api/sessions/{session}/messages", 202, **body)["turn_id"]
        path = f"/api/sessions/{session}/turns/{turn_id}"
        return eventually(lambda: (t := self.get(path))["status"] in ("done", "failed") and t)

    def events(self, session, kind=None):
        events = self.items(f"/api/sessions/{session}/events")
        return [event for event in events if kind in (None, event["type"])]

    def decide(self, session, summary, reasoning=None, **body):
        path = f"/api/sessions/{session}/decisions"
        return self.post(path, 201, summary=summary, reasoning=reasoning, **body)

    def artifact(self, session, content=None, artifact_type="prd", title="Alerts PRD", **body):
        """Import `content`, or have it drafted, and return it once it is at rest."""
        target = "jira" if artifact_type in ("user_stories", "epic") else "confluence"
        body = {"publish_target": target, "content": content, "title": title, **body}
        path = f"/api/sessions/{session}/artifacts"
        return self.settled(self.post(path, 201, artifact_type=artifact_type, **body))

    def document(self, content, artifact_type="prd", project="Shop", **body):
        """Import `content` in no session, by default under a title that no page has."""
        target = "jira" if artifact_type in ("user_stories", "epic") else "confluence"
        body = {"title": f"Plan {uuid4().hex[:8]}", "publish_target": target, **body}
        new = {"project": project, "artifact_type": artifact_type, "content": content}
        return self.settled(self.post("/api/artifacts", 201, **new, **body))

    def edit(self, artifact, content):
        path = f"/api/artifacts/{artifact['artifact_id']}"
        return self.settled(self.put(path, content=content, version=artifact["version"]))

    def settled(self, artifact):
        """The artifact, once no workflow is busy with it."""

        def at_rest():
            now = self.get(f"/api/artifacts/{artifact['artifact_id']}")
            failed_draft = now["status"] == "draft" and now["error"]
            return (now["status"] not in BUSY or failed_draft) and now

        return eventually(at_rest, 120)

    def act(self, artifact, action, expect=None, /, **body):
        """POST to one of an artifact's routes, at the version in hand."""
        path = f"/api/artifacts/{artifact['artifact_id']}/{action}"
        answer = self.post(path, expect, **{"version": artifact["version"], **body})
        return answer if expect and expect >= 400 else self.settled(answer)

    def approve(self, artifact):
        return self.act(artifact, "review", action="approve")

    def publish(self, artifact, **target):
        default = {"project" if artifact["publish_target"] == "jira" else "space": "DEMO"}
        return self.act(artifact, "publish", 202, target_config=default | target)
