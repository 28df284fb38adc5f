"""Sync: what became of published pages and issues."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from tests.support.pm import eventually
from tests.support.publishing import story
from tests.support.team import join
from whyledger.local.sandbox.site import Content, Issue
from whyledger.publishing import remote_issues, site_reads
from whyledger.publishing.fingerprints import fingerprints
from whyledger.publishing.publications import Row, Write
from whyledger.publishing.syncs import Published
from whyledger.publishing.writer_calls import site_of
from whyledger.workflows.sweep import sweep

FETCH = "/issue/bulkfetch"


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(site_reads, "PAUSES", (0,))


def sync(pm, artifact):
    return pm.post(f"/api/artifacts/{artifact['artifact_id']}/sync", 200)


def remotes(artifact, name="state"):
    return [each["remote"] and each["remote"][name] for each in artifact["publications"]]


def open_items(pm, artifact):
    items = pm.items(f"/api/projects/{artifact['project_id']}/open")
    return {item["type"]: item["detail"] for item in items}


def in_database(stack, sql, artifact):
    with stack.services.db.autocommit() as tx:
        tx.run(f"{sql} WHERE artifact_id = %s", (artifact["artifact_id"],))


def test_each_issue_shows_what_became_of_it_and_each_epic_its_progress(pm, sandbox):
    stories = pm.stories(1, 2, 3, 4, 5)
    assert pm.post(f"/api/artifacts/{stories['artifact_id']}/sync", 409)["code"] == "not_published"
    stories = pm.publish(stories)
    sandbox.control("issues/DEMO-2/edit", status="Done", assignee="Night shift")
    sandbox.control("issues/DEMO-3/edit", status="In Progress", criterion="It is loud")
    sandbox.control("issues/DEMO-4/archive")
    sandbox.control("issues/DEMO-5/delete")
    sandbox.exchanges.clear()
    stories = sync(pm, stories)
    assert remotes(stories) == ["same", "same", "edited", "archived", "gone", "same"]
    assert (remotes(stories, "status")[1], remotes(stories, "assignee")[1]) == (
        "Done",
        "Night shift",
    )
    assert all(remotes(stories, "checked_at"))
    assert (sandbox.writes, len(sandbox.sent("POST", FETCH))) == ([], 1)
    assert open_items(pm, stories) == {
        "remote_change": "1 issue edited, 1 issue archived, 1 issue deleted or hidden in Jira"
    }
    (epic,) = pm.get(f"/api/artifacts/{stories['artifact_id']}/tickets")["epics"]
    assert epic["progress"] == {"not_started": 1, "in_progress": 1, "done": 1, "unchecked": 0}
    changes = [item["change"] for item in pm.preview(stories)["items"]]
    assert changes == ["unchanged"] * 3 + ["update"] * 2 + ["unchanged"]

    sandbox.control("issues/DEMO-4/restore")
    sandbox.control("issues/DEMO-1/delete")
    assert remotes(sync(pm, stories)) == ["gone", "same", "edited", "same", "gone", "same"]


def test_a_deleted_issue_is_made_anew_without_another_version_if_the_pm_says_so(pm, sandbox):
    stories = pm.publish(pm.stories(1))
    sandbox.control("issues/DEMO-2/delete")
    stories = pm.act(sync(pm, stories), "publish", 202)
    assert pm.problem(stories)["code"] == "missing"
    stories = sync(pm, pm.settle(stories, "create"))
    assert (stories["external_id"], remotes(stories)) == ("DEMO-1,DEMO-3", ["same", "same"])
    assert open_items(pm, stories) == {}


def test_a_failed_check_is_shown_beside_what_was_last_found_and_calls_nothing_gone(pm, sandbox):
    stories = pm.publish(pm.stories(1))
    sandbox.fault("status", FETCH, status=429, retry_after=0)
    sandbox.fault("lose_response", FETCH)
    sandbox.behave(unfetchable=["DEMO-2"])
    stories = pm.post(f"/api/artifacts/{stories['artifact_id']}/sync", 200)
    assert "answer was lost" in remotes(stories, "error")[0]
    stories = sync(pm, stories)
    assert (remotes(stories), remotes(stories, "error")[0]) == (["same", None], None)
    assert "could not" in remotes(stories, "error")[1]

    sandbox.behave(unfetchable=[])
    before = sync(pm, stories)
    sandbox.behave(token_expired=True)
    after = sync(pm, stories)
    assert remotes(after) == ["same", "same"]
    assert remotes(after, "checked_at") == remotes(before, "checked_at")
    assert all("credentials" in error for error in remotes(after, "error"))
    assert list(open_items(pm, stories)) == ["failed_sync"]

    sandbox.behave(token_expired=False)
    sandbox.fault("status", FETCH, status=429, retry_after=3600)
    sandbox.exchanges.clear()
    assert "limiting" in remotes(sync(pm, stories), "error")[0]
    assert len(sandbox.exchanges) == 1


def test_what_a_teammates_own_account_cannot_see_is_told_to_them_alone(pm, sandbox, site_stack):
    stories = sync(pm, pm.publish(pm.stories(1, epic="")))
    viewer = join(pm, stories["project_id"], site_stack.pm(), "viewer")
    viewer.put("/api/connections/atlassian", site=sandbox.url, email="v@example.com", token="own")
    path = f"/api/artifacts/{stories['artifact_id']}/sync"
    sandbox.behave(token_expired=True)
    assert "credentials" in viewer.post(path, 409)["detail"]
    sandbox.behave(token_expired=False)
    sandbox.control("issues/DEMO-1/delete")  # Jira answers the same for one that is hidden.
    assert viewer.post(path, 409)["code"] == "not_visible"
    assert open_items(pm, stories) == {}
    assert remotes(sync(pm, stories)) == ["gone"]


def test_issues_that_a_teammate_cannot_see_stay_as_they_were_for_the_team(pm, sandbox, site_stack):
    stories = sync(pm, pm.publish(pm.stories(1, 2, epic="")))
    editor = join(pm, stories["project_id"], site_stack.pm(), "editor")
    editor.put("/api/connections/atlassian", site=sandbox.url, email="e@example.com", token="own")
    path = f"/api/artifacts/{stories['artifact_id']}"
    sandbox.control("issues/DEMO-1/delete")  # Jira answers the same for one that is hidden.
    sandbox.control("issues/DEMO-2/edit", summary="Quieter alerts")
    refused = editor.post(f"{path}/sync", 409)
    assert (refused["code"], "DEMO-1" in refused["detail"]) == ("not_visible", True)
    assert remotes(pm.get(path)) == ["same", "edited"]
    assert remotes(editor.post(f"{path}/pull", version=1)) == ["same", "same"]
    assert remotes(sync(pm, stories)) == ["gone", "same"]
    assert remotes(editor.post(f"{path}/sync", 200)) == ["gone", "same"]


def test_issues_known_only_by_key_are_followed_when_they_move(pm, sandbox, site_stack):
    stories = pm.publish(pm.stories(1, 2, 3))
    in_database(site_stack, "UPDATE publications SET remote_id = NULL", stories)
    in_database(
        site_stack, "UPDATE publications SET marker = left(marker, 20 + position * 6)", stories
    )
    for action in ("DEMO-1/move", "DEMO-3/move", "DEMO-4/delete"):
        sandbox.control(f"issues/{action}")
    stories = sync(pm, stories)
    assert remotes(stories) == ["same", "same", "same", "gone"]
    assert stories["external_id"] == "OPS-5,DEMO-2,OPS-6,DEMO-4"
    assert stories["external_url"].endswith("/browse/OPS-5")
    sandbox.control("issues/OPS-5/move")
    assert remotes(sync(pm, stories))[:3] == ["same"] * 3


def test_a_changed_decisions_impact_says_how_far_its_issues_have_come(pm, sandbox):
    decision = pm.decide(pm.session_id, "Alerts are sent by push")
    stories = pm.publish(pm.stories(*(story(n, want=f"push {n} (D-1)") for n in (1, 2, 3)), 4))
    sandbox.control("issues/DEMO-3/edit", status="In Progress")
    sandbox.control("issues/DEMO-4/edit", status="Cancelled")
    sync(pm, stories)
    (impact,) = pm.items(f"/api/decisions/{decision['decision_id']}/impact")
    assert remotes(impact, "category") == ["not_started", "in_progress", "done"]
    assert impact["progress"] == {"not_started": 1, "in_progress": 1, "done": 1, "unchecked": 0}


def test_500_unchanged_issues_take_a_request_for_each_hundred(pm, sandbox, site_stack, tmp_path):
    fields, numbers = {"summary": "Alert"}, [str(n) for n in range(1, 501)]
    issues = [
        Issue(id=n, key=f"DEMO-{n}", type_id="10002", author="", fields=fields) for n in numbers
    ]
    (tmp_path / "site").write_text(Content(issues={x.key: x for x in issues}).model_dump_json())
    sandbox.empty(tmp_path / "site")
    alike = {"artifact_id": uuid4(), "destination": "", "position": 0, "marker": "", "title": ""}
    alike |= {"written": Write(digest="", fields=fingerprints(fields)), "state": "published"}
    rows = [Row(item_id=x.id, kind="story", external_id=x.key, **alike) for x in issues]
    reading = remote_issues.read(site_of(site_stack.services, None), Published(rows, None, None))
    assert {reading.checked(row, datetime.now(UTC)).remote.state for row in rows} == {"same"}
    assert len(sandbox.sent("POST", FETCH)) == 5
    assert len(sandbox.exchanges) <= 6  # The first call ever also asks who we are.


def test_the_sweep_syncs_what_is_due_as_its_last_publisher_while_a_member(pm, sandbox, site_stack):
    prd, stories = pm.publish(pm.prd()), pm.publish(pm.stories(1))
    sandbox.control(f"pages/{prd['external_id']}/edit")
    in_database(site_stack, "UPDATE publications SET sent_by = 'someone who left'", stories)
    for artifact in (prd, stories):
        in_database(site_stack, "UPDATE publications SET synced_at = '2020-01-01'", artifact)
    sweep(site_stack.services)
    eventually(lambda: remotes(pm.get(f"/api/artifacts/{prd['artifact_id']}")) == ["edited"])
    sweep(site_stack.services)
    with site_stack.services.db.autocommit() as tx:
        sql = "SELECT user_id FROM jobs WHERE kind = 'sync' AND project_id = %s"
        assert tx.values(sql, (prd["project_id"],)) == [pm.user_id]
    assert sandbox.sent("POST", FETCH) == []
