"""What is under way for a member stops when they are removed, and others can take it up."""

from contextlib import contextmanager
from threading import Event
from unittest.mock import patch

import pytest

from tests.support.pm import DEMO_PAGE
from tests.support.team import new_team
from whyledger.actions import imports
from whyledger.agents.orchestrator import code_replies
from whyledger.api import jobs as job_routes
from whyledger.delegation.client import Children
from whyledger.workflows import jobs
from whyledger.workflows.publish_sender import Sender


@pytest.fixture
def team(stack, pm):
    return new_team(stack, pm)


@contextmanager
def paused(owner, name):
    """The first call waits until the block ends. Yields a function that waits for it to begin."""
    real, began, go_on = getattr(owner, name), Event(), Event()

    def waiting(*args, **options):
        if not began.is_set():
            began.set()
            assert go_on.wait(60)
        return real(*args, **options)

    with patch.object(owner, name, waiting):
        try:
            yield lambda: began.wait(60)
        finally:
            go_on.set()


def remove_editor(team):
    team.owner.delete(f"{team.path}/members/{team.editor.user_id}", 204)


def test_a_running_turn_and_those_behind_it_end_at_once(team):
    editor = team.editor
    path = f"/api/sessions/{editor.session(team.project_id)}"
    with paused(code_replies, "by_code") as began:
        ids = [editor.post(f"{path}/messages", text=f"/decide {x}")["turn_id"] for x in "AB"]
        assert began()
        remove_editor(team)
        for turn_id in ids:
            assert "no longer a member" in editor.get(f"{path}/turns/{turn_id}")["error"]
    editor.post(f"{path}/messages", 404, text="/decisions")
    assert team.owner.items("/api/decisions") == []


def test_a_running_import_stores_nothing(team):
    ended, run = Event(), jobs.WORK[imports.JOB]

    def watched(*args):
        try:
            run(*args)
        finally:
            ended.set()

    with (
        patch.dict(jobs.WORK, {imports.JOB: watched}),
        patch.object(job_routes, "WAIT_SECONDS", 0),
        paused(imports, "read") as began,
    ):
        new = {"project": team.project_id, "name": "Notes", "text": "Some notes"}
        job_id = team.editor.post("/api/sources", 202, **new)["job_id"]
        assert began()
        remove_editor(team)
    assert ended.wait(60)
    team.editor.get(f"/api/jobs/{job_id}", 404)
    assert team.owner.items("/api/sources") == []


def test_a_draft_stops_and_another_member_has_it_written(team):
    new = {"artifact_type": "prd", "title": "Plan", "publish_target": "none"}
    with paused(Children, "call") as began:
        draft = team.editor.post("/api/artifacts", project=team.project_id, **new)
        assert began()
        remove_editor(team)
        stopped = team.owner.get(f"/api/artifacts/{draft['artifact_id']}")
        assert "may no longer" in stopped["error"]
    written = team.owner.act(stopped, "review", action="request_revision", feedback="Go on")
    assert (written["status"], written["version"]) == ("review", 1)


def test_a_publish_stops_when_the_role_is_lowered_and_another_member_retries(team):
    page = team.reviewer.approve(team.editor.document("Push only.", project=team.project_id))
    path = f"/api/artifacts/{page['artifact_id']}"
    with paused(Sender, "send") as began:
        team.editor.post(f"{path}/publish", 202, target_config=DEMO_PAGE)
        assert began()
        team.owner.put(f"{team.path}/members/{team.editor.user_id}", role="reviewer")
        assert team.owner.get(path)["status"] == "publish_failed"
    published = team.owner.act(page, "retry-publish", 202)
    assert (published["status"], published["published_by"]) == ("published", team.owner.user_id)
