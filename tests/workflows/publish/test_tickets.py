"""Labels, priority, links and points."""

import pytest

from tests.support.publishing import backlog, story

POINTS = "customfield_10016"


def saying(number, *lines):
    return story(number).replace("**Story", "\n".join([*lines, "**Story"]))


def blockers(sandbox, key):
    issue = sandbox.http.get(f"/rest/api/3/issue/{key}").json()
    return [x["inwardIssue"]["key"] for x in issue["fields"]["issuelinks"] if "inwardIssue" in x]


def edit(sandbox, key, **body):
    sandbox.http.put(f"/rest/api/3/issue/{key}", json=body).raise_for_status()


def test_labels_and_priority_follow_the_document_and_leave_the_teams_alone(pm, sandbox):
    first = "Priority: Must have", "Labels: web, needs design"
    stories = pm.stories(saying(1, *first), saying(2, *first), epic="")
    shown = pm.preview(stories)["items"][0]
    assert (shown["priority"], shown["labels"]) == ("High", ["web", "needs-design"])
    stories = pm.publish(stories)
    assert len(sandbox.writes) == 2
    edit(sandbox, "DEMO-1", update={"labels": [{"add": "ios"}, {"add": "theirs"}]})
    edit(sandbox, "DEMO-2", fields={"priority": {"name": "Highest"}})

    sandbox.fault("lose_response", "DEMO-1", method="PUT", skip=1)
    second = "Priority: P3", "Labels: web, ios, api"
    stories = pm.republish(stories, backlog(saying(1, *second), saying(2, *second), epic=""))
    assert [each["fields"]["priority"]["name"] for each in sandbox.issues] == ["Low", "Highest"]
    assert "DEMO-2 stays Highest" in pm.notices()[-1]
    pm.republish(stories, backlog(saying(1, "Labels: web"), saying(2, *second), epic=""))
    own = sandbox.issues[0]["properties"]["whyledger"]["marker"]
    assert set(sandbox.issues[0]["fields"]["labels"]) == {"web", "ios", "theirs", own}


def test_links_follow_the_stated_dependencies_and_leave_the_teams_alone(pm, sandbox):
    stories = pm.stories(saying(1, "Depends on: US-2"), 2, saying(3, "Blocks: US-2"), epic="")
    shown = pm.preview(stories)["items"][1]
    assert (shown["blocked_by"], shown["blocks"]) == (["Story 3"], ["Story 1"])
    sandbox.fault("lose_response", "/issueLink")
    stories = pm.publish(stories)
    assert (blockers(sandbox, "DEMO-1"), blockers(sandbox, "DEMO-2")) == (["DEMO-2"], ["DEMO-3"])
    assert len(sandbox.sent("POST", "/issueLink")) == 2

    theirs = {"inwardIssue": {"key": "DEMO-3"}, "outwardIssue": {"key": "DEMO-1"}}
    sandbox.http.post("/rest/api/3/issueLink", json=theirs | {"type": {"name": "Blocks"}})
    sandbox.fault("lose_response", "", method="DELETE")
    stories = pm.republish(stories, backlog(1, 2, saying(3, "Blocks: US-2"), epic=""))
    assert stories["status"] == "published"
    assert (blockers(sandbox, "DEMO-1"), blockers(sandbox, "DEMO-2")) == (["DEMO-3"], ["DEMO-3"])


def test_with_linking_off_the_stories_go_and_the_links_come_later(pm, sandbox):
    sandbox.behave(issue_linking=False)
    stories = pm.publish(pm.stories(1, saying(2, "Depends on: US-1"), epic=""))
    assert (stories["status"], "linking off" in pm.notices()[-1]) == ("published", True)
    sandbox.behave(issue_linking=True)
    pm.republish(stories, stories["content"] + "\n<!-- again -->\n")
    assert blockers(sandbox, "DEMO-2") == ["DEMO-1"]


def test_issues_are_linked_to_a_prd_that_is_published_after_them(pm, sandbox):
    pm.publish(pm.stories(1))
    prd = pm.prd()
    assert pm.preview(prd)["linked_issues"] == 2
    sandbox.fault("lose_response", "/remotelink")
    url = pm.publish(prd)["external_url"]
    assert [[x["object"]["url"] for x in issue["links"]] for issue in sandbox.issues] == [[url]] * 2


@pytest.mark.parametrize(("off", "by_board"), [("off_create_screen", 0), ("off_screen", 2)])
def test_what_the_create_screen_lacks_is_set_afterwards(pm, sandbox, off, by_board):
    sandbox.behave(off_create_screen=["labels", "priority"], off_screen=[])
    sandbox.behave(**{off: [POINTS] + ["labels", "priority"] * (not by_board)})
    stories = pm.publish(pm.stories(saying(1, "Labels: web", "Priority: Low"), epic=""))
    fields = sandbox.issues[0]["fields"]
    assert (fields[POINTS], fields["labels"], fields["priority"]["name"]) == (3, ["web"], "Low")
    pm.republish(stories, backlog(story(1, points=5), epic=""))
    assert sandbox.issues[0]["fields"][POINTS] == 5
    assert len(sandbox.sent("PUT", "/estimation")) == by_board


def test_points_that_could_not_be_set_are_explained_and_sent_at_the_next_publish(pm, sandbox):
    sandbox.behave(off_screen=[POINTS], board="time")
    stories = pm.publish(pm.stories(1, 2, epic=""))
    assert "No board of the project estimates in points" in pm.notices()[-1]
    assert sandbox.sent("PUT", "/estimation") == []
    sandbox.behave(off_screen=[])
    edit(sandbox, "DEMO-2", fields={POINTS: 13})
    stories = pm.rewrite(stories, stories["content"] + "\n<!-- again -->\n")
    assert "points of DEMO-1, DEMO-2" in pm.preview(stories)["warnings"][-1]
    assert pm.act(stories, "publish", 202)["status"] == "published"
    assert [issue["fields"][POINTS] for issue in sandbox.issues] == [3, 13]


def test_drafted_stories_have_the_dependencies_and_labels_of_their_requirements(pm):
    prd = (
        "## Requirements\n\n- FR-7: Buyers can pay by card.\n"
        "- FR-8: Buyers can get a refund. Depends on FR-7.\n"
        "- FR-9: Buyers can tip.\n  - Depends on: FR-7, FR-8\n  - Labels: web, pay\n"
    )
    pm.prd(prd)
    stories = pm.artifact(pm.session_id, artifact_type="user_stories", title="Stories")
    assert "**Depends on:** US-1, US-2" in stories["content"]
    _, pay, refund, tip = pm.preview(stories)["items"]
    assert (pay["blocks"], tip["labels"]) == ([refund["title"], tip["title"]], ["web", "pay"])


def test_an_issue_of_release_0_2_0_gets_its_labels_unless_it_is_started(pm, sandbox, site_stack):
    stated = [saying(n, "Priority: High", "Labels: web") for n in (1, 2)]
    stories = pm.publish(pm.stories(*stated, epic=""))
    with site_stack.services.db.transaction() as tx:
        sql = "UPDATE publications SET ticket = '{}' WHERE artifact_id = %s"
        tx.run(sql, (stories["artifact_id"],))
    for key in ("DEMO-1", "DEMO-2"):
        edit(sandbox, key, fields={"priority": {"name": "Medium"}, "labels": []})
    sandbox.control("issues/DEMO-2/edit", status="Done")
    assert "labels and priority of DEMO-1, DEMO-2" in pm.preview(stories)["warnings"][0]
    stories = pm.republish(stories, backlog(*stated, 3, epic=""))
    found = [(x["fields"]["priority"]["name"], x["fields"]["labels"]) for x in sandbox.issues[:2]]
    assert (found, pm.preview(stories)["warnings"]) == ([("High", ["web"]), ("Medium", [])], [])


@pytest.mark.parametrize("from_0_2_0", [False, True])
def test_a_moved_epic_and_story_and_rewritten_adf_are_no_edit(pm, sandbox, site_stack, from_0_2_0):
    stories = pm.publish(pm.stories(saying(1, "Priority: High"), 2))
    if from_0_2_0:
        with site_stack.services.db.transaction() as tx:
            sql = "UPDATE publications SET remote_id = NULL, ticket = '{}' WHERE artifact_id = %s"
            tx.run(sql, (stories["artifact_id"],))
    assert {item["change"] for item in pm.preview(stories)["items"]} == {"unchanged"}
    sandbox.control("issues/DEMO-2/edit", replace={"act": "act"})
    epic, moved = (sandbox.control(f"issues/DEMO-{n}/move")["key"] for n in (1, 2))
    changed = saying(1, "Priority: High").replace("alert 1", "a siren")
    stories = pm.republish(stories, backlog(changed, 2, 3))
    assert (stories["status"], len(sandbox.sent("PUT"))) == ("published", 1)
    assert stories["external_id"].split(",")[1] == moved
    assert {x["fields"]["parent"]["key"] for x in sandbox.issues if x["key"] != epic} == {epic}
    assert {item["change"] for item in pm.preview(stories)["items"]} == {"unchanged"}
