"""Take each dependency away in turn: the state is clear, and it recovers when that returns."""

import socket
from dataclasses import replace

from tests.support.embedders import WordEmbedder
from tests.support.pm import eventually
from tests.support.scripted_model import ScriptedModel, http_error
from whyledger.delegation.client import Children, over_http
from whyledger.errors import Unavailable
from whyledger.workflows import revision
from whyledger.workflows.functions import FUNCTIONS


def test_without_its_model_commands_go_on_and_it_recovers(new_stack):
    with ScriptedModel(http_error(401)) as model, new_stack(model=model.settings().model) as stack:
        pm = stack.pm()
        session = pm.session()
        assert "model" in pm.say(session, "Hello")["error"]
        assert pm.say(session, "/decide Push only")["status"] == "done"
        failed = pm.artifact(session)
        assert (failed["status"], "model" in failed["error"]) == ("draft", True)
        model.script = "# Alerts\n\nPush only (D-1)."
        assert pm.say(session, "Hello again")["status"] == "done"
        again = pm.act(failed, "review", action="request_revision", feedback="Try again")
        assert (again["status"], again["error"]) == ("review", None)


def test_a_draft_waits_for_a_child_that_is_away(pm, monkeypatch):
    refused = []
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = Children(
            over_http({"confluence": f"http://127.0.0.1:{closed.getsockname()[1]}"}, "")
        )

        def handle(services, event):
            try:
                return revision.handle_writing(
                    services if refused else replace(services, children=nowhere), event
                )
            except Unavailable as error:
                refused.append(error)
                raise

        monkeypatch.setitem(FUNCTIONS, "write", handle)
        artifact = pm.artifact(pm.session())
    assert (len(refused), artifact["status"], artifact["version"]) == (1, "review", 1)


def test_without_atlassian_publishing_fails_clearly_and_a_retry_finishes(new_stack):
    with new_stack() as stack:
        pm = stack.pm()
        approved = pm.approve(pm.artifact(pm.session(), "# Alerts"))
        down = {"kind": "status", "status": 500, "method": "GET", "path": "", "times": 100}
        pm.call("POST", f"{stack.sandbox_url}/sandbox/faults", json=down)
        failed = pm.publish(approved)
        assert (failed["status"], "Confluence" in failed["error"]) == ("publish_failed", True)
        pm.post(f"{stack.sandbox_url}/sandbox/reset")
        assert pm.act(failed, "retry-publish", 202)["status"] == "published"


def test_without_its_embedder_search_says_so_and_indexing_catches_up(new_stack, monkeypatch):
    embedder = WordEmbedder()
    embedder.down = True
    monkeypatch.setattr("whyledger.memory.backend.embedder_for", lambda _: embedder)
    with new_stack() as stack:
        pm = stack.pm()
        session = pm.session()
        pm.say(session, "/decide Push only because nobody reads email")
        assert "nobody reads email" in pm.say(session, "/why push only")["reply"]
        found = pm.post("/api/memory/search", query="push")
        assert (found["missing"], bool(found["items"])) == (["embedder"], True)
        embedder.down = False
        eventually(lambda: pm.get("/api/memory/status") == {"pending": 0, "failed": 0})
        assert pm.post("/api/memory/search", query="push")["missing"] == []
