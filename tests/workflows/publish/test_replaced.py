"""A live issue is not overwritten unasked by another story that takes its id."""

from tests.support.publishing import backlog, states, summaries

REFUND = "### US-2: Refund\nAs a buyer, I want a refund so that I get my money back.\n"
DARK = "### US-2: Dark mode\nAs a reader, I want a dark screen so that my eyes rest.\n"
LIVE = ["Alerts", "Story 1", "Refund"]


def replaced(pm):
    stories = pm.publish(pm.stories(1, REFUND))
    stories = pm.rewrite(stories, backlog(1, DARK.replace("rest", "rset")))
    return pm.republish(stories, backlog(1, DARK))


def test_publishing_asks_every_time_until_the_pm_says_to_overwrite(pm, sandbox):
    stories = pm.retry(replaced(pm))
    problem = pm.problem(stories)
    assert (problem["code"], problem["ways_out"]) == ("replaced", ["overwrite", "create"])
    assert "“Refund” (DEMO-3)" in problem["detail"]
    assert summaries(sandbox) == LIVE
    stories = pm.settle(stories, "overwrite")
    assert summaries(sandbox) == ["Alerts", "Story 1", "Dark mode"]
    assert states(stories) == ["published"] * 3
    stories = pm.republish(stories, backlog(1, REFUND))
    assert pm.problem(stories)["code"] == "replaced"
    pm.settle(stories, "overwrite")
    assert summaries(sandbox) == LIVE


def test_the_preview_says_what_publishing_will_ask_until_it_is_answered(pm):
    stories = pm.rewrite(pm.publish(pm.stories(1, REFUND)), backlog(1, DARK))
    (warning,) = pm.preview(stories)["warnings"]
    stories = pm.publish(stories)
    assert warning == f"Publishing will ask: {pm.problem(stories)['detail']}"
    (warning,) = pm.preview(pm.settle(stories, "create"))["warnings"]
    assert warning.startswith("“Refund” is no longer in the document.")


def test_a_new_issue_leaves_the_old_one_tracked_and_restorable(pm, sandbox):
    stories = pm.settle(replaced(pm), "create")
    assert summaries(sandbox) == [*LIVE, "Dark mode"]
    assert states(stories) == [*["published"] * 3, "removed"]
    stories = pm.republish(stories, backlog(1, REFUND))
    assert (stories["status"], summaries(sandbox)) == ("published", [*LIVE, "Dark mode"])


def test_keeping_both_stories_needs_no_answer(pm, sandbox):
    stories = pm.republish(replaced(pm), backlog(1, REFUND, DARK.replace("US-2", "US-3")))
    assert (stories["status"], summaries(sandbox)) == ("published", [*LIVE, "Dark mode"])


def test_replacing_a_story_that_was_never_published_needs_no_answer(pm, sandbox):
    pm.publish(pm.rewrite(pm.stories(REFUND), backlog(DARK)))
    assert summaries(sandbox) == ["Alerts", "Dark mode"]


def test_a_replaced_epic_and_its_story_are_asked_about_together(pm, sandbox):
    stories = pm.republish(
        pm.publish(pm.stories(REFUND, epic="## Epic 1: Money\n")), f"## Epic 1: Themes\n{DARK}"
    )
    assert (states(stories)[:2], summaries(sandbox)) == (["stopped"] * 2, ["Money", "Refund"])
    assert pm.settle(stories, "overwrite")["status"] == "published"
    assert summaries(sandbox) == ["Themes", "Dark mode"]
    assert sandbox.issues[1]["fields"]["parent"]["key"] == "DEMO-1"


def test_a_story_that_a_refresh_rewrote_in_full_keeps_its_issue(pm, sandbox):
    decision = pm.decide(pm.session_id, "Refund by card")
    pm.decide(pm.session_id, "Export invoices")
    stories = pm.artifact(pm.session_id, artifact_type="user_stories", title="Billing")
    stories = pm.publish(pm.approve(pm.settled(stories)))
    before = summaries(sandbox)
    pm.decide(pm.session_id, "Vouchers only", supersedes=decision["decision_id"])
    stories = pm.publish(pm.approve(pm.act(stories, "refresh", action="revise")))
    assert stories["status"] == "published"
    assert "Refund by card" in before
    assert summaries(sandbox) == [t.replace("Refund by card", "Vouchers only") for t in before]
