"""A changed story whose issue is in progress or done, and a removed one."""

import pytest

from tests.support.publishing import backlog, states, story, summaries
from tests.support.team import join
from whyledger.publishing.change_notes import lines_of


def wanting(what):
    return backlog(story(1, want=what), epic="")


def comments(sandbox):
    return ["\n".join(lines_of(each["body"])) for each in sandbox.issues[0]["comments"]]


@pytest.fixture
def live(pm):
    return pm.publish(pm.stories(story(1, want="a bell"), epic=""))


def stopped_at(pm, sandbox, live, status):
    sandbox.control("issues/DEMO-1/edit", status=status)
    return pm.republish(live, wanting("a siren"))


def test_a_comment_says_what_changed_and_why_and_again_when_that_is_undone(pm, sandbox):
    old = pm.decide(pm.session_id, "Alerts ring a bell", "Cheap")
    live = pm.publish(pm.stories(story(1, want="a bell (D-1)"), epic=""))
    sandbox.control("issues/DEMO-1/edit", status="In Progress")
    text = sandbox.issues[0]["fields"]["description"]
    reason = "Bells went unheard <!-- says Legal -->"
    new = pm.decide(pm.session_id, "Alerts sound a siren", reason, supersedes=old["decision_id"])
    stories = pm.republish(live, wanting("a siren (D-2)") + "<!-- between us -->\n")
    problem = pm.problem(stories)
    assert problem["ways_out"] == ["overwrite", "keep", "comment", "follow_up"]
    assert (problem["suggested"], states(pm.retry(stories))) == ("comment", ["stopped"])

    stories = pm.settle(stories, "comment")
    [sent] = sandbox.issues[0]["comments"]
    assert (stories["status"], sent["body"]) == ("published", problem["comment"]["body"])
    assert comments(sandbox)[0].splitlines()[1:-1] == [
        "What changed",
        "Was: As an engineer, I want a bell (D-1) so that I can act.",
        "Now: As an engineer, I want a siren (D-2) so that I can act.",
        "Why",
        "D-2 replaces D-1: Alerts sound a siren. Reason: Bells went unheard.",
    ]
    assert pm.republish(stories, wanting("a siren (D-2)"))["status"] == "published"

    pm.post(f"/api/decisions/{new['decision_id']}/undo", reasoning="Too loud")
    stories = pm.republish(pm.settled(stories), wanting("a bell (D-1)"))
    assert "follow_up" not in pm.problem(stories)["ways_out"]
    assert states(pm.settle(stories, "comment")) == ["published"]
    _, taken_back = comments(sandbox)
    assert "Was: As an engineer, I want a siren" in taken_back
    assert "D-2 was taken back: Alerts sound a siren. Reason: Too loud." in taken_back
    assert sandbox.issues[0]["fields"]["description"] == text


def test_pulling_the_teams_own_edit_after_a_comment_asks_nothing(pm, sandbox, live):
    stories = pm.settle(stopped_at(pm, sandbox, live, "In Progress"), "comment")
    sandbox.control("issues/DEMO-1/edit", criterion="It is loud")
    stories = pm.act(pm.approve(pm.act(stories, "pull")), "publish", 202)
    assert ("It is loud" in stories["content"], "siren" in stories["content"]) == (True, True)
    assert (states(stories), len(comments(sandbox))) == (["kept"], 1)


def test_an_answer_covers_only_the_question_that_was_shown(pm, sandbox, live):
    stories = stopped_at(pm, sandbox, live, "In Progress")
    first = pm.problem(stories)["seen"]
    sandbox.control("issues/DEMO-1/edit", status="Done")
    stories = pm.settle(stories, "comment")
    assert (pm.problem(stories)["suggested"], comments(sandbox)) == ("follow_up", [])
    pm.settle(stories, "follow_up", 409, seen=first)


@pytest.mark.parametrize("fault", ["lose_response", "lose_request"])
def test_a_comment_is_sent_once_whatever_is_lost(pm, sandbox, live, fault):
    stories = stopped_at(pm, sandbox, live, "In Progress")
    sandbox.fault(fault, "/comment")
    assert (states(pm.settle(stories, "comment")), len(comments(sandbox))) == (["kept"], 1)


def test_a_follow_up_is_made_once_and_carries_the_story_until_that_is_undone(pm, sandbox, live):
    stories = stopped_at(pm, sandbox, live, "Done")
    built, offer = sandbox.issues[0]["fields"], pm.problem(stories)["follow_up"]
    sandbox.fault("lose_response", "/issue")
    sandbox.fault("lose_response", "/issueLink")
    stories = pm.settle(stories, "follow_up")
    assert summaries(sandbox) == ["Story 1", "Follow-up: Story 1"] == ["Story 1", offer["title"]]
    assert sandbox.issues[1]["fields"]["description"] == offer["body"]
    assert [link["type"] for link in sandbox.issues[1]["issue_links"]] == ["Relates"]
    assert (states(stories), stories["external_id"]) == (["published", "followed"], "DEMO-2")

    stories = pm.rewrite(stories, wanting("a horn"))
    [previewed] = pm.preview(stories)["items"]
    stories = pm.act(stories, "publish", 202)
    assert sandbox.issues[1]["fields"]["description"] == previewed["body"]
    assert "Now: As an engineer, I want a horn" in "\n".join(lines_of(previewed["body"]))

    sandbox.control("issues/DEMO-2/edit", status="Done")
    stories = pm.settle(pm.republish(stories, wanting("a gong")), "follow_up")
    stories = pm.republish(stories, wanting("a horn"))
    assert stories["external_id"] == "DEMO-2"

    sandbox.control("issues/DEMO-2/edit", status="To Do")
    sandbox.exchanges.clear()
    stories = pm.republish(stories, wanting("a bell"))
    assert (stories["external_id"], sandbox.writes) == ("DEMO-1", [])
    assert [each["external_id"] for each in pm.publishing(stories)["closable"]] == [
        "DEMO-3",
        "DEMO-2",
    ]
    assert sandbox.issues[0]["fields"] == built


@pytest.mark.parametrize(("answer", "path"), [("comment", "/comment"), ("follow_up", "/issue")])
def test_another_member_with_another_account_doubles_nothing(
    pm, sandbox, site_stack, live, answer, path
):
    stories = stopped_at(pm, sandbox, live, "Done")
    sandbox.fault("lose_response", path)
    sandbox.fault("status", path.replace("/issue", "/jql"), method="GET", status=503, times=2)
    stories = pm.settle(stories, answer)
    assert states(stories)[0] == "unknown"
    colleague = site_stack.pm()
    join(pm, stories["project_id"], colleague)
    colleague.put("/api/connections/atlassian", site=sandbox.url, email="b@example.com", token="t")
    assert colleague.act(stories, "retry-publish", 202)["status"] == "published"
    assert len(comments(sandbox)) + len(sandbox.issues) == 2


def test_erasing_a_decision_takes_it_out_of_the_texts_that_wait(pm, sandbox):
    old = pm.decide(pm.session_id, "Alerts ring a bell")
    live = pm.publish(pm.stories(story(1, want="a bell (D-1)"), epic=""))
    other = pm.session()
    pm.decide(other, "Alerts are loud", "Kestrel asked", supersedes=old["decision_id"])
    stories = stopped_at(pm, sandbox, live, "Done")
    assert "Kestrel" in str(stories["publications"])
    pm.delete(f"/api/sessions/{other}", confirm="true")
    assert "Kestrel" not in str([pm.settled(stories)["publications"], pm.publishing(stories)])


def close(pm, stories, expect=202, **more):
    [removed] = [each["item_id"] for each in stories["publications"] if each["state"] == "removed"]
    answers = [{"item_id": removed, "action": "close", **more}]
    return pm.act(stories, "settle", expect, answers=answers)


def test_a_removed_story_is_closed_once_and_reopened_when_it_returns(pm, sandbox):
    sandbox.behave(transitions=["To Do", "Done", "Cancelled"], asks_for_resolution=True)
    stories = pm.republish(pm.publish(pm.stories(1, 2, epic="")), backlog(1, epic=""))
    assert (stories["status"], sandbox.issues[1]["status"]) == ("published", "To Do")
    assert len(close(pm, stories, 422)["transitions"]) == 4
    sandbox.fault("lose_response", "/transitions")
    stories = close(pm, stories, transition="Cancelled (Won't Do)")
    closed = sandbox.issues[1]
    assert (closed["status"], closed["resolution"]["name"]) == ("Cancelled", "Won't Do")
    assert "DEMO-2 is closed" in pm.notices()[-1]
    close(pm, stories, 409)

    stories = pm.republish(stories, backlog(1, 2, epic=""))
    assert pm.problem(stories)["ways_out"] == ["reopen", "create", "keep"]
    sandbox.fault("lose_response", "/transitions")
    assert pm.settle(stories, "reopen")["external_id"] == "DEMO-1,DEMO-2"
    assert (sandbox.issues[1]["status"], len(sandbox.sent("POST", "/transitions"))) == ("To Do", 2)


def test_a_removed_story_that_was_started_meanwhile_is_not_closed(pm, sandbox):
    stories = pm.republish(pm.publish(pm.stories(1, 2, epic="")), backlog(1, epic=""))
    sandbox.control("issues/DEMO-2/edit", status="In Progress")
    stories = close(pm, stories)
    assert pm.publishing(stories)["closable"][0]["status"] == "In Progress"
    assert "DEMO-2 was not closed" in pm.notices()[-1]
