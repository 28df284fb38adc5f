from tests.support.pm import eventually
from tests.support.publishing import PRD, states
from whyledger.publishing import items

REVISED = PRD.replace("Push only, no email.", "Push and email.")


def test_a_page_is_what_the_preview_showed_and_is_updated_in_place(pm, sandbox):
    parent = sandbox.control("pages", title="Specs")["id"]
    prd = pm.prd()
    [item] = pm.preview(prd)["items"]
    prd = pm.publish(prd, space="demo", parent_page_id=int(parent))
    page = sandbox.pages[1]
    assert (item["change"], item["body"], parent) == ("create", page["body"], page["parent_id"])
    assert (prd["status"], prd["external_id"]) == ("published", page["id"])
    assert "<strong>engineers</strong>" in sandbox.http.get(prd["external_url"]).text
    assert pm.preview(prd)["items"][0]["change"] == "unchanged"

    prd = pm.rewrite(prd, REVISED, title="Alerts, second try")
    [item] = pm.preview(prd)["items"]
    prd = pm.act(prd, "publish", 202)
    [_, page] = sandbox.pages
    assert (item["change"], item["body"], page["version"]) == ("update", page["body"], 2)
    assert page["title"] == "Alerts, second try"

    assert pm.republish(prd, REVISED + "\n\n")["status"] == "published"
    assert len(sandbox.writes) == 2


def test_a_page_that_an_earlier_release_rendered_is_updated_in_place(pm, sandbox, monkeypatch):
    text = "Alerts go to the\nengineers. <!-- secret -->"
    as_0_2_0_sent_it = "<p>Alerts go to the<br />engineers. &lt;!-- secret --&gt;</p>"
    with monkeypatch.context() as earlier:
        earlier.setattr(items, "to_storage", lambda blocks: as_0_2_0_sent_it)
        prd = pm.publish(pm.prd(text))
    assert "secret" in sandbox.pages[0]["body"]

    prd = pm.rewrite(prd, f"{text}\n")
    assert pm.preview(prd)["items"][0]["change"] == "update"
    assert pm.act(prd, "publish", 202)["status"] == "published"
    [page] = sandbox.pages
    assert (page["id"], page["version"]) == (prd["external_id"], 2)
    assert page["body"].startswith("<p>Alerts go to the engineers.</p>")


def test_a_page_whose_answers_are_lost_is_adopted_not_written_again(pm, sandbox):
    sandbox.fault("lose_response", "/pages")
    sandbox.fault("lose_response", "", method="PUT")
    prd = pm.republish(pm.publish(pm.prd()), REVISED)
    assert (prd["status"], [page["version"] for page in sandbox.pages]) == ("published", [2])
    assert len(sandbox.writes) == 2


def test_page_requests_that_never_arrived_are_resent(pm, sandbox):
    sandbox.fault("lose_request", "/pages")
    sandbox.fault("lose_request", "", method="PUT")
    prd = pm.republish(pm.publish(pm.prd()), REVISED)
    assert (prd["status"], [page["version"] for page in sandbox.pages]) == ("published", [2])


def test_a_lost_page_is_found_under_its_old_title_after_a_rename(pm, sandbox):
    sandbox.fault("lose_response", "/pages")
    sandbox.fault("status", "/pages", method="GET", skip=1, status=403)
    prd = pm.publish(pm.prd())
    assert states(prd) == ["unknown"]
    assert pm.republish(prd, REVISED, title="Renamed")["status"] == "published"
    assert [page["title"] for page in sandbox.pages] == ["Renamed"]


def test_a_colleagues_copy_with_our_marker_is_not_adopted(pm, sandbox):
    sandbox.fault("lose_request", "/pages", times=3)
    prd = pm.publish(pm.prd())
    sandbox.http.post("/wiki/api/v2/pages", json=sandbox.sent("POST", "/pages")[0])
    assert pm.problem(pm.retry(prd))["code"] == "page_exists"


def test_a_title_clash_stops_until_the_pm_takes_the_page_over(pm, sandbox):
    page_id = sandbox.control("pages", title="Alerts PRD", text="Theirs")["id"]
    prd = pm.publish(pm.prd())
    assert (pm.problem(prd)["code"], sandbox.writes) == ("page_exists", [])
    assert "Alerts PRD" in prd["error"]
    assert pm.settle(prd, "overwrite")["external_id"] == page_id
    assert "Theirs" not in sandbox.pages[0]["body"]


def test_a_given_page_is_taken_over_only_as_the_pm_saw_it(pm, sandbox):
    page_id = sandbox.control("pages", title="Old plan")["id"]
    prd = pm.publish(pm.prd(), page_id="7")
    assert pm.problem(prd)["code"] == "no_such_page"
    prd = pm.retry(prd, page_id=page_id)
    assert "Old plan" in prd["error"]
    sandbox.control(f"pages/{page_id}/edit")
    prd = pm.settle(prd, "overwrite")
    assert (states(prd), sandbox.writes) == (["stopped"], [])
    assert pm.settle(prd, "overwrite")["external_id"] == page_id
    assert [page["title"] for page in sandbox.pages] == ["Alerts PRD"]
    assert pm.publishing(pm.artifact(pm.session_id, PRD))["target_config"] == {"space": "DEMO"}


def test_a_version_conflict_shows_as_someones_edit(pm, sandbox):
    prd = pm.publish(pm.prd())
    sandbox.fault("edit_first", "", method="PUT")
    prd = pm.republish(prd, REVISED)
    assert pm.problem(prd)["code"] == "edited"
    assert pm.problem(pm.retry(prd))["code"] == "edited"
    assert "A colleague wrote this" in sandbox.pages[0]["body"]
    assert pm.settle(prd, "keep", 409)["code"] == "wrong_state"
    assert pm.settle(prd, "overwrite")["status"] == "published"
    assert "Push and email" in sandbox.pages[0]["body"]


def test_open_comments_stop_an_update_until_they_are_resolved(pm, sandbox):
    prd = pm.publish(pm.prd())
    sandbox.control(f"pages/{prd['external_id']}/comments", text="Why no email?")
    prd = pm.republish(prd, REVISED)
    problem = pm.problem(prd)
    assert (problem["code"], problem["comments"][0]["text"]) == ("open_comments", "Why no email?")
    sandbox.control(f"pages/{prd['external_id']}/resolve")
    assert pm.retry(prd)["status"] == "published"


def test_open_comments_become_a_revision_request_on_their_lines(pm, sandbox):
    prd = pm.prd()
    assert pm.act(prd, "pull-comments", 409)["code"] == "not_published"
    prd = pm.publish(prd)
    assert pm.act(prd, "pull-comments", 202)["status"] == "published"
    eventually(lambda: "no open comments" in pm.notices()[-1])

    comments = f"pages/{prd['external_id']}/comments"
    sandbox.control(comments, selection="engineers on site", text="And managers?")
    sandbox.control(comments, selection="Since deleted", text="Bring it back")
    pm.act(prd, "pull-comments", 202)
    eventually(lambda: pm.settled(prd)["version"] == 2)
    review = pm.items(f"/api/artifacts/{prd['artifact_id']}/reviews")[-1]
    assert review["inline_comments"] == [
        {"line": 3, "comment": "On “engineers on site”: And managers?"}
    ]
    assert "Bring it back" in review["feedback"]


def test_a_rename_onto_another_page_and_a_deleted_page_each_have_a_way_out(pm, sandbox):
    sandbox.control("pages", title="Taken")
    prd = pm.republish(pm.publish(pm.prd()), REVISED, title="Taken")
    assert pm.problem(prd)["code"] == "title_taken"
    sandbox.http.delete(f"/wiki/api/v2/pages/{prd['external_id']}")
    prd = pm.republish(prd, REVISED, title="Free")
    assert pm.problem(prd)["code"] == "missing"
    assert pm.settle(prd, "create")["external_id"] == sandbox.pages[2]["id"]


def test_a_wrong_space_parent_or_token_says_what_to_fix(pm, sandbox):
    prd = pm.publish(pm.prd(), space="NOPE")
    assert "no space with the key NOPE" in prd["error"]
    assert "no page 5" in pm.retry(prd, space="DEMO", parent_page_id="5")["error"]
    sandbox.behave(token_expired=True)
    assert "WHYLEDGER_ATLASSIAN_TOKEN" in pm.retry(prd, parent_page_id=None)["error"]
    assert "WHYLEDGER_ATLASSIAN_TOKEN" in pm.notices()[-1]
    assert sandbox.writes == []
    sandbox.behave(token_expired=False)
    prd = pm.retry(prd)
    assert (prd["status"], prd["error"]) == ("published", None)


def test_a_page_can_go_in_a_folder(pm, sandbox):
    folder = sandbox.control("folders")["id"]
    assert pm.publish(pm.prd(), parent_page_id=folder)["status"] == "published"
    assert sandbox.pages[0]["parent_id"] == folder


def test_an_archived_page_that_holds_the_title_is_named_as_the_cause(pm, sandbox):
    sandbox.control(f"pages/{sandbox.control('pages', title='Alerts PRD')['id']}/archive")
    problem = pm.problem(pm.publish(pm.prd()))
    assert (problem["code"], "archived" in problem["detail"]) == ("title_taken", True)


def test_an_account_that_may_only_read_is_told_so(pm, sandbox):
    sandbox.behave(pages_read_only=True)
    assert "may add and edit pages" in pm.publish(pm.prd())["error"]
