from tests.support.publishing import backlog, states, story, summaries
from whyledger.workflows import publish_sender

POINTS, TEAM = "customfield_10016", "customfield_10050"
ALL = ["Alerts", "Story 1", "Story 2"]


def test_stories_become_an_epic_and_linked_stories_that_point_to_the_prd(pm, sandbox, monkeypatch):
    monkeypatch.setattr(publish_sender, "BATCH_SECONDS", 0)
    prd = pm.publish(pm.prd())
    stories = pm.stories(1, story(2, points=5))
    previewed = pm.preview(stories)
    stories = pm.publish(stories, project="demo", board=7)
    assert stories["external_id"] == "DEMO-1,DEMO-2,DEMO-3"
    fields = [issue["fields"] for issue in sandbox.issues]
    assert [each["description"] for each in fields] == [i["body"] for i in previewed["items"]]
    assert [(each["parent"]["key"], each[POINTS]) for each in fields[1:]] == [
        ("DEMO-1", 3),
        ("DEMO-1", 5),
    ]
    links = [[link["object"]["url"] for link in issue["links"]] for issue in sandbox.issues]
    assert links == [[prd["external_url"]]] * 3
    assert "☐ Alert 1 arrives" in sandbox.http.get("/browse/DEMO-2").text
    assert "sandbox" in pm.notices()[-1]
    assert "1 epic and 2 stories" in pm.notices()[-1]


def test_publishing_again_updates_skips_creates_and_never_deletes(pm, sandbox):
    stories = pm.publish(pm.stories(1, 2, 3))
    stories = pm.rewrite(stories, backlog(4, story(2, points=None, want="a siren"), 1))
    preview = pm.preview(stories)
    assert {item["title"]: item["change"] for item in preview["items"]} == {
        "Alerts": "unchanged",
        "Story 4": "create",
        "Story 2": "update",
        "Story 1": "unchanged",
        "Story 3": "removed",
    }
    assert "DEMO-4 stays in Jira" in preview["warnings"][-1]
    sandbox.exchanges.clear()
    stories = pm.act(stories, "publish", 202)
    assert sandbox.writes == [("POST", "/rest/api/3/issue"), ("PUT", "/rest/api/3/issue/DEMO-3")]
    assert sandbox.issues[2]["fields"][POINTS] is None
    assert states(stories) == [*["published"] * 4, "removed"]
    assert "DEMO-4 stays in Jira" in pm.notices()[-1]


def test_a_retry_goes_on_from_the_item_that_failed(pm, sandbox):
    sandbox.fault("status", "/issue", status=400, skip=1)
    stories = pm.publish(pm.stories(1, 2))
    assert states(stories) == ["published", "failed", "pending"]
    assert "Story 1" in stories["error"]
    assert "1 of 3" in stories["error"]
    assert (pm.retry(stories)["status"], summaries(sandbox)) == ("published", ALL)


def test_a_429_is_resent_after_its_wait_unless_that_is_too_long(pm, sandbox):
    sandbox.fault("status", "/issue", status=429, retry_after=1)
    sandbox.fault("status", "/issue", status=429, retry_after=3600, skip=1)
    stories = pm.publish(pm.stories(1, 2))
    assert states(stories) == ["published", "failed", "pending"]
    assert "3600 seconds" in stories["error"]


def test_a_stored_create_whose_response_is_lost_is_found_once_search_catches_up(
    pm, sandbox, monkeypatch
):
    monkeypatch.setattr(publish_sender, "PAUSES", (0, 1, 1, 1))
    sandbox.behave(search_lag_seconds=1)
    sandbox.fault("lose_response", "/issue")
    assert pm.publish(pm.stories(1, 2))["external_id"] == "DEMO-1,DEMO-2,DEMO-3"
    assert len(sandbox.sent("POST", "/issue")) == 3


def test_an_issue_that_search_never_shows_is_unknown_until_the_pm_links_it(pm, sandbox):
    sandbox.behave(search_lag_seconds=3600)
    sandbox.fault("lose_response", "/issue", skip=1)
    stories = pm.retry(pm.publish(pm.stories(1, 2)))
    assert states(stories) == ["published", "unknown", "pending"]
    assert pm.problem(stories)["ways_out"] == ["link", "create"]
    assert pm.settle(stories, "link", 422, key="DEMO-1")["code"] == "key_in_use"
    stories = pm.settle(stories, "link", key="DEMO-99")
    assert pm.problem(stories)["code"] == "missing"
    assert pm.settle(stories, "link", key="demo-2")["status"] == "published"
    assert (summaries(sandbox), len(sandbox.writes)) == (ALL, 3)


def test_leave_to_create_is_good_for_one_request_and_looks_first(pm, sandbox):
    sandbox.behave(search_lag_seconds=3600)
    sandbox.fault("status", "/issue", status=502, skip=1)
    sandbox.fault("lose_response", "/issue", skip=1)
    stories = pm.settle(pm.publish(pm.stories(1, 2)), "create")
    assert (states(stories)[1], len(sandbox.writes)) == ("unknown", 3)
    sandbox.behave(search_lag_seconds=0)
    assert (pm.settle(stories, "create")["status"], summaries(sandbox)) == ("published", ALL)


def test_a_token_that_expires_during_the_search_creates_nothing(pm, sandbox):
    sandbox.behave(search_lag_seconds=3600)
    sandbox.fault("lose_response", "/issue")
    stories = pm.publish(pm.stories(1, 2))
    sandbox.behave(search_lag_seconds=0, token_expired=True)
    stories = pm.settle(stories, "create")
    assert (pm.problem(stories)["code"], states(stories)[0]) == ("bad_credentials", "unknown")
    sandbox.behave(token_expired=False)
    assert (pm.retry(stories)["status"], summaries(sandbox)) == ("published", ALL)


def test_with_labels_and_points_off_the_screen_the_rest_goes_and_the_pm_is_told(pm, sandbox):
    sandbox.behave(
        off_screen=["labels", POINTS],
        board="none",
        type_names={"Story": "Historia", "Epic": "Épica"},
    )
    sandbox.fault("lose_response", "/issue", skip=1)
    stories = pm.publish(pm.stories(1, 2), fields={"Colour": "red"})
    assert (stories["status"], summaries(sandbox)) == ("published", ALL)
    assert "Story points were not set" in pm.notices()[-1]
    assert "Colour was not set" in pm.notices()[-1]


def test_what_jira_would_refuse_is_named_before_anything_is_created(pm, sandbox):
    stories = pm.publish(pm.stories(1, 2), project="NOPE")
    assert "no project with the key NOPE" in stories["error"]
    sandbox.behave(off_screen=["parent"])
    assert pm.problem(pm.retry(stories, project="DEMO"))["code"] == "field_off_screen"
    sandbox.behave(off_screen=[], required=[TEAM])
    [field] = pm.problem(pm.retry(stories, fields={"labels": "ours"}))["required_fields"]
    assert (field["name"], field["choices"]) == ("Team", ["Platform", "Growth"])
    assert sandbox.writes == []

    assert pm.retry(stories, fields={"team": "growth"})["status"] == "published"
    assert {issue["fields"][TEAM]["value"] for issue in sandbox.issues} == {"Growth"}
    assert {issue["fields"]["labels"][0] for issue in sandbox.issues} == {"ours"}
    assert pm.act(pm.stories(3), "publish", 202)["status"] == "published"


def test_edited_and_started_issues_wait_for_the_pm_while_the_others_go(pm, sandbox):
    stories = pm.publish(pm.stories(1, 2, 3))
    sandbox.control("issues/DEMO-2/edit", summary="Their wording")
    sandbox.control("issues/DEMO-3/edit", status="In Progress")
    sandbox.http.put("/rest/api/3/issue/DEMO-4", json={"fields": {"labels": ["not-ours"]}})
    stories = pm.republish(stories, backlog(*(story(n, points=8) for n in (1, 2, 3))))
    assert states(stories) == ["published", "stopped", "stopped", "published"]
    _, edited, started, _ = stories["publications"]
    assert (edited["problem"]["code"], started["problem"]["code"]) == ("edited", "started")

    answers = [
        {"item_id": edited["item_id"], "action": "overwrite"},
        {"item_id": started["item_id"], "action": "keep"},
    ]
    stories = pm.act(stories, "settle", 202, answers=answers)
    assert (stories["status"], states(stories)[1:3]) == ("published", ["published", "kept"])
    assert summaries(sandbox)[1] == "Story 1"
    assert [issue["fields"][POINTS] for issue in sandbox.issues[1:]] == [8, 3, 8]
    assert sandbox.issues[3]["fields"]["labels"] == ["not-ours"]


def test_an_update_whose_answer_is_lost_is_not_taken_for_someones_edit(pm, sandbox):
    stories = pm.publish(pm.stories(1, 2))
    sandbox.fault("lose_response", "DEMO-2", method="PUT")
    sandbox.fault("lose_request", "DEMO-3", method="PUT")
    stories = pm.republish(stories, backlog(story(1, points=8), story(2, points=8)))
    assert (stories["status"], len(sandbox.sent("PUT"))) == ("published", 3)


def test_a_deleted_epic_can_be_created_anew_and_gets_its_stories_back(pm, sandbox):
    stories = pm.publish(pm.stories(1))
    sandbox.http.delete("/rest/api/3/issue/DEMO-1")
    stories = pm.republish(stories, backlog(1, 2))
    assert pm.problem(stories)["code"] == "missing"
    assert pm.settle(stories, "create")["external_id"] == "DEMO-3,DEMO-2,DEMO-4"
    assert [sandbox.issues[n]["fields"]["parent"]["key"] for n in (0, 2)] == ["DEMO-3"] * 2


def test_stories_go_under_an_existing_epic(pm, sandbox):
    sandbox.add_issue("Their epic", "Epic")
    sandbox.add_issue("Their story")
    stories = pm.publish(pm.stories(1, 2, epic=""), epic_key="DEMO-2")
    assert "DEMO-2 is not an epic" in stories["error"]
    assert pm.retry(stories, epic_key="DEMO-1")["external_id"] == "DEMO-3,DEMO-4"
    assert {issue["fields"]["parent"]["key"] for issue in sandbox.issues[2:]} == {"DEMO-1"}


def test_a_site_without_links_still_gets_the_stories(pm, sandbox):
    pm.publish(pm.prd())
    sandbox.fault("status", "/remotelink", status=403, times=9)
    assert pm.publish(pm.stories(1))["status"] == "published"
    assert pm.notices()[-1].count("linked to the PRD") == 1


def test_an_oversized_story_is_named_and_nothing_is_sent(pm, sandbox):
    stories = pm.stories(1, story(2, want="word " * 7000))
    assert "Story 2" in pm.preview(stories)["warnings"][0]
    assert (pm.problem(pm.publish(stories))["code"], sandbox.writes) == ("too_large", [])


def test_required_fields_are_asked_for_before_any_publish(pm, sandbox):
    sandbox.behave(required=[TEAM], off_screen=["customfield_10020"])
    stories = pm.stories(1)
    [field] = pm.check(stories, project="DEMO")["problem"]["required_fields"]
    assert (field["name"], field["choices"]) == ("Team", ["Platform", "Growth"])
    assert pm.check(stories, project="NOPE")["problem"]["code"] == "no_such_project"
    check = pm.check(stories, project="DEMO", fields={"Team": "Growth", "Sprint": 4})
    assert (check["problem"], "Sprint was not set" in check["notes"][0]) == (None, True)
    assert (pm.settled(stories), sandbox.writes) == (stories, [])

    assert pm.publish(stories, **check["target_config"])["status"] == "published"
    assert pm.publishing(stories)["check"] is None


def test_a_sprint_is_given_by_its_id(pm, sandbox):
    assert pm.publish(pm.stories(1, epic=""), fields={"Sprint": "12"})["status"] == "published"
    assert sandbox.issues[0]["fields"]["customfield_10020"] == [{"id": 12}]


def test_an_edit_that_collides_with_another_is_sent_again(pm, sandbox):
    stories = pm.publish(pm.stories(1))
    sandbox.fault("status", "DEMO-2", method="PUT", status=409)
    stories = pm.republish(stories, backlog(1, epic=""))
    assert (stories["status"], sandbox.issues[1]["fields"]["parent"]) == ("published", None)
