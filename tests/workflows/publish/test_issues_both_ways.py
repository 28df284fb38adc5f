"""Adopting what is in Jira, and pulling what was edited there."""

import json

import pytest

from tests.support.descriptions import RICH, doc, paragraph
from tests.support.pm import eventually
from tests.support.publishing import backlog, story, summaries
from whyledger.api import jobs

POINTS = "customfield_10016"


@pytest.fixture
def epic(sandbox):
    sandbox.control("issues", summary="Alerts", type="Epic", text="For the night shift.")
    sandbox.control("issues", summary="Siren", parent="DEMO-1", description=RICH, points=3)
    told = "As a nurse, I want a pager so that I can act"
    sandbox.control("issues", summary=told, parent="DEMO-1", status="In Progress", assignee="Ops")
    sandbox.control("issues", summary="Elsewhere", type="Bug", text="It is loud.")
    return f"{sandbox.url}/browse/DEMO-1"


def adopt(pm, url, expect=201, artifact_type="user_stories"):
    path = f"/api/sessions/{pm.session_id}/artifacts"
    return pm.post(path, expect, url=url, artifact_type=artifact_type, publish_target="jira")


def pull(pm, artifact, expect=200, **body):
    path = f"/api/artifacts/{artifact['artifact_id']}/pull"
    return pm.post(path, expect, version=artifact["version"], **body)


def edit(pm, artifact, old, new):
    assert old in artifact["content"]
    content, path = (
        artifact["content"].replace(old, new),
        f"/api/artifacts/{artifact['artifact_id']}",
    )
    return pm.put(path, content=content, version=artifact["version"])


def publish(pm, sandbox, artifact):
    """The fields that publishing writes, by request."""
    sandbox.exchanges.clear()
    published = pm.act(pm.approve(artifact), "publish", 202)
    assert published["status"] == "published", published["error"]
    assert all(method == "PUT" or path.endswith("/remotelink") for method, path in sandbox.writes)
    return published, [each["fields"] for each in sandbox.sent("PUT")]


def test_an_adopted_epic_is_published_to_the_same_issues_and_only_what_changed(pm, sandbox, epic):
    prd = pm.publish(pm.prd())
    sandbox.behave(page_size=1)
    stories = adopt(pm, epic)
    assert (stories["title"], stories["external_id"]) == ("Alerts", "DEMO-1,DEMO-2,DEMO-3")
    assert stories["publications"][2]["remote"]["assignee"] == "Ops"
    preview = pm.preview(stories)
    assert {item["change"] for item in preview["items"]} == {"unchanged"}
    assert (preview["items"][1]["body"], preview["items"][1]["points"]) == (RICH, 3)
    assert preview["warnings"] == []
    stories, _ = publish(pm, sandbox, stories)
    assert sandbox.writes == []

    stories = edit(pm, edit(pm, stories, "Friday", "Monday"), "Points:** 3", "Points:** 5")
    stories, written = publish(pm, sandbox, stories)
    monday = json.loads(json.dumps(RICH).replace("Friday", "Monday"))
    assert written == [{"description": monday, POINTS: 5}]
    assert sandbox.issues[2]["links"][0]["object"]["url"] == prd["external_url"]
    assert adopt(pm, "demo-1")["artifact_id"] == stories["artifact_id"]


def test_a_query_a_filter_or_one_issue_is_adopted_or_read_as_a_source(pm, sandbox, epic):
    saved = sandbox.control("filters", name="Bugs", jql="type = Bug")["id"]
    bugs = adopt(pm, f"{sandbox.url}/issues/?filter={saved}")
    assert (bugs["title"], bugs["external_id"]) == ("Bugs", "DEMO-4")
    alone = adopt(pm, epic, artifact_type="epic")
    assert (alone["external_id"], alone["content"]) == (
        "DEMO-1",
        "# Alerts\n\nFor the night shift.\n",
    )
    sandbox.control("issues/DEMO-1/edit", summary="Alarms", replace={"night": "day"})
    alone = pull(pm, alone)
    assert (alone["title"], alone["content"]) == ("Alarms", "# Alarms\n\nFor the day shift.\n")

    source = pm.post("/api/sources", project="Shop", url="parent = DEMO-1")
    turns = " ".join(x["text"] for x in pm.items(f"/api/sources/{source['source_id']}/turns"))
    assert ("@On-call" in turns, "kept:" in turns) == (True, False)
    refusals = {
        "DEMO-99": "no current issue",
        "labels = none": "finds no",
        "colour = red": "colour",
    }
    for url, cause in refusals.items():
        assert cause in adopt(pm, url, 422)["detail"]
    assert "user_stories" in adopt(pm, "DEMO-2", 422, artifact_type="epic")["detail"]


def test_a_slow_adoption_sync_or_pull_answers_with_a_job(pm, sandbox, epic, monkeypatch):
    def result(waiting):
        return eventually(lambda: pm.get(f"/api/jobs/{waiting['job_id']}")["result"])

    monkeypatch.setattr(jobs, "WAIT_SECONDS", 0)
    monkeypatch.setattr(jobs, "_result", hides_the_first_look(jobs._result))
    stories = result(adopt(pm, "DEMO-4", 202))
    assert result(pm.post(f"/api/artifacts/{stories['artifact_id']}/sync", 202))["version"] == 1
    assert result(pull(pm, stories, 202))["external_id"] == "DEMO-4"


def hides_the_first_look(result_of):
    """So that even a job that ends at once is still at work when its request answers."""
    looked_at = set()

    def result(tx, job):
        is_first = job.job_id not in looked_at
        looked_at.add(job.job_id)
        return None if is_first else result_of(tx, job)

    return result


def test_edits_on_both_sides_are_merged_and_what_was_pulled_is_not_sent_back(pm, sandbox):
    stories = pm.publish(pm.stories(1, story(2, points=None), 3))
    sandbox.control("issues/DEMO-1/move")
    sandbox.control("issues/DEMO-2/edit", summary="Siren", criterion="It is loud", points=8)
    sandbox.control("issues/DEMO-3/edit", points=2, status="In Progress")
    moved = backlog(3, story(1, want="a siren"), story(2, points=None))
    stories = pull(pm, edit(pm, stories, stories["content"], moved))
    expected = moved.replace("Story 1\n", "Siren\n").replace(
        "1 arrives\n", "1 arrives\n- [ ] It is loud\n"
    )
    expected = expected.replace(
        "siren so that I can act.\n\n**Story Points:** 3",
        "siren so that I can act.\n\n**Story Points:** 8",
    )
    assert stories["content"] == expected + "**Story Points:** 2\n\n"
    assert {each["remote"]["state"] for each in stories["publications"]} == {"same"}
    assert pull(pm, stories)["version"] == stories["version"]

    # What was pulled can be changed here, and a later edit there does not bring it back.
    stories = edit(pm, stories, "It is loud", "It is quiet")
    sandbox.control("issues/DEMO-2/edit", summary="Horn", text="Behind a flag.")
    stories, written = publish(pm, sandbox, pull(pm, stories))
    assert [list(fields) for fields in written] == [["description"]]
    assert all(x in str(written) for x in ("a siren", "It is quiet", "Behind a flag.", "' 8'"))
    assert summaries(sandbox) == ["Horn", "Story 2", "Story 3", "Alerts"]


def test_a_conflict_is_asked_about_and_a_wholly_reworded_story_keeps_its_issue(pm, sandbox):
    text = "- As a nurse, I want a pager.\n- As a porter, I want a map.\n"
    stories = pm.publish(pm.stories(text, epic=""))
    reworded = "As an auditor, I need weekly exports."
    sandbox.control("issues/DEMO-1/edit", summary=reworded, description=doc(paragraph(reworded)))
    sandbox.control("issues/DEMO-2/edit", replace={"map": "plan"})
    stories = edit(pm, stories, "map", "compass")
    (conflict,) = pull(pm, stories, 409)["conflicts"]
    assert ("compass" in conflict["ours"], "plan" in conflict["theirs"]) == (True, True)
    stories = pull(pm, stories, take={conflict["conflict_id"]: "ours"})
    assert stories["content"] == f"- {reworded}\n- As a porter, I want a compass.\n"
    stories, written = publish(pm, sandbox, stories)
    assert (stories["external_id"], len(written)) == ("DEMO-1,DEMO-2", 1)
    assert "plan" not in str(sandbox.issues[1]["fields"])

    sandbox.control("issues/DEMO-2/edit", text="Soon.")
    stories = edit(pm, stories, "- As a porter, I want a compass.\n", "")
    assert "DEMO-2 stays in Jira alone" in pull(pm, stories, 409)["detail"]


@pytest.mark.parametrize("began", ["in Jira", "here"])
def test_a_story_added_to_an_epic_is_shown_and_joins_when_it_is_adopted_again(pm, sandbox, began):
    if began == "here":
        stories = pm.publish(pm.stories(1, "## Epic: Reports\n\n", 2))
    else:
        sandbox.control("issues", summary="Alerts", type="Epic")
        sandbox.control("issues", summary="Siren", parent="DEMO-1", text="Sound an alert 1")
        stories = adopt(pm, f"{sandbox.url}/browse/DEMO-1")
    stories = edit(pm, stories, "alert 1", "alarm 1")
    key = sandbox.control("issues", summary="Strobe", parent="DEMO-1", description=RICH)["key"]
    synced = pm.post(f"/api/artifacts/{stories['artifact_id']}/sync")
    assert synced["publications"][0]["remote"]["added"] == [key]

    joined = adopt(pm, f"{sandbox.url}/browse/DEMO-1")
    assert (joined["artifact_id"], joined["version"]) == (stories["artifact_id"], 3)
    assert (key in joined["external_id"], joined["publications"][0]["remote"]["added"]) == (
        True,
        [],
    )
    (item,) = (each for each in pm.preview(joined)["items"] if each["title"] == "Strobe")
    assert (item["epic"], item["change"]) == ("Alerts", "unchanged")
    assert adopt(pm, f"{sandbox.url}/browse/DEMO-1")["version"] == 3
    (sent,) = publish(pm, sandbox, joined)[1]
    assert "alarm 1" in json.dumps(sent)


def test_a_query_that_adds_an_issue_of_no_adopted_epic_is_refused(pm, sandbox, epic):
    stories = adopt(pm, epic)
    query = f"{sandbox.url}/issues/?jql=project%3DDEMO"
    assert adopt(pm, query, 409)["code"] == "already_adopted"
    assert pm.settled(stories)["version"] == 1


def test_an_edit_with_no_place_in_its_story_is_refused_and_stays_in_jira(pm, sandbox):
    table = "| Story | Points |\n|---|---|\n| As a nurse, I want a pager. | 1 |\n"
    stories = pm.publish(pm.stories(f"{table}| As a porter, I want a map. | 2 |\n", epic=""))
    sandbox.control("issues/DEMO-1/edit", text="It must be loud.")
    assert "DEMO-1 was not pulled, since it has no place" in pull(pm, stories, 409)["detail"]
    sandbox.control("issues/DEMO-2/edit", points=5)
    pulled = pull(pm, stories)
    assert pulled["content"] == stories["content"].replace("| 2 |", "| 5 |")
    assert [each["remote"]["state"] for each in pulled["publications"]] == ["edited", "same"]
    assert "DEMO-1 was not pulled" in pm.notices()[-1]
