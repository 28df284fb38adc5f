"""The sandbox reads issues back as Jira does, and lets a colleague work on them."""

import re

import httpx
import pytest

from tests.support.sandbox import Sandbox

API = "/rest/api/3"


@pytest.fixture(scope="module")
def server():
    with Sandbox().running() as running:
        yield running


@pytest.fixture
def sandbox(server):
    server.empty()
    server.control("issues", summary="Epic", type="Epic")
    server.control("issues", summary="One", parent="DEMO-1", text="Ring twice.", points=3)
    server.control("issues", summary="Two", parent="DEMO-1")
    return server


def fetch(sandbox, *names, **options):
    return sandbox.http.post(f"{API}/issue/bulkfetch", json={"issueIdsOrKeys": names}, **options)


def keys(response):
    return [issue["key"] for issue in response.json()["issues"]]


def search(sandbox, jql, **more):
    return sandbox.http.get(f"{API}/search/jql", params={"jql": jql, "fields": "key", **more})


def test_a_bulk_fetch_takes_100_and_leaves_out_what_it_cannot_show(sandbox):
    assert keys(fetch(sandbox, "demo-3", "DEMO-9", sandbox.issues[0]["id"])) == ["DEMO-1", "DEMO-3"]
    assert fetch(sandbox, *["DEMO-1"] * 100).status_code == 200
    assert fetch(sandbox, *["DEMO-1"] * 101).status_code == 400
    assert keys(fetch(sandbox, "DEMO-1", auth=("pm@example.com", "expired"))) == []
    sandbox.behave(unfetchable=["DEMO-2"])
    answer = fetch(sandbox, "DEMO-2").json()
    assert (answer["issues"], answer["issueErrors"][0]["id"]) == ([], sandbox.issues[1]["id"])


def test_a_moved_issue_keeps_its_id_and_is_found_by_its_old_key_after_a_restart(sandbox, tmp_path):
    sandbox.empty(tmp_path / "state")
    epic = sandbox.control("issues", summary="Epic", type="Epic")
    sandbox.control("issues", summary="One", parent="DEMO-1")
    moved = sandbox.control("issues/DEMO-1/move")
    sandbox.empty(tmp_path / "state")
    assert moved == {"id": epic["id"], "key": "OPS-3"}
    found = fetch(sandbox, "DEMO-1", "DEMO-2").json()["issues"]
    assert [issue["key"] for issue in found] == ["OPS-3", "DEMO-2"]
    assert found[1]["fields"]["parent"] == moved
    assert len(sandbox.issues) == 2


def test_an_archived_issue_can_be_read_but_neither_found_nor_changed(sandbox):
    sandbox.control("issues/DEMO-2/archive")
    assert fetch(sandbox, "DEMO-2").json()["issues"][0]["fields"]["softArchived"]
    assert keys(search(sandbox, "parent = DEMO-1")) == ["DEMO-3"]
    edit = {"fields": {"summary": "New"}}
    assert sandbox.http.put(f"{API}/issue/DEMO-2", json=edit).status_code == 403
    sandbox.control("issues/DEMO-2/restore")
    assert sandbox.http.put(f"{API}/issue/DEMO-2", json=edit).status_code == 204


def test_search_gives_only_ids_unless_asked_and_pages_by_a_token_of_its_own(sandbox):
    sandbox.behave(page_size=2)
    first = sandbox.http.get(f"{API}/search/jql", params={"jql": "project = DEMO"}).json()
    assert [list(issue) for issue in first["issues"]] == [["id"], ["id"]]
    last = search(sandbox, "project = DEMO", nextPageToken=first["nextPageToken"])
    assert (keys(last), "nextPageToken" in last.json()) == (["DEMO-1"], False)
    assert search(sandbox, "type = Epic", nextPageToken=first["nextPageToken"]).status_code == 400
    assert keys(search(sandbox, "parent is empty and statusCategory != Done")) == ["DEMO-1"]


def test_requests_over_the_rate_limit_are_told_how_long_to_wait(sandbox):
    sandbox.behave(requests_per_second=1)
    answers = [fetch(sandbox, "DEMO-1") for _ in range(20)]
    assert answers[0].status_code == 200
    assert {x.headers["Retry-After"] for x in answers if x.status_code == 429} == {"1"}


def test_the_issues_own_form_edits_assigns_finishes_and_deletes_it(sandbox):
    form = {"summary": "First", "status": "Done", "assignee": "Ops", "points": "", "text": ""}
    form |= {"words-0": "Ring once.", "criterion": "It rings"}
    page = sandbox.http.post("/browse/DEMO-2", data=form, follow_redirects=True).text
    assert all(each in page for each in ("<h1>First", "<p>Ring once.", "<p>It rings", "<dd>Ops"))
    fields = fetch(sandbox, "DEMO-2").json()["issues"][0]["fields"]
    assert (fields["status"]["name"], fields["customfield_10016"]) == ("Done", None)
    refused = sandbox.http.post("/browse/DEMO-2", data={"summary": ""})
    assert (refused.status_code, "Summary is required" in refused.text) == (400, True)
    sandbox.http.post("/browse/DEMO-1", data={"action": "delete"})
    assert [issue["fields"]["parent"] for issue in sandbox.issues] == [None, None]


def test_under_up_a_form_is_sent_only_with_the_pass_that_its_page_holds(stack, pm):
    key = pm.http.post(f"{stack.sandbox_url}/sandbox/issues", json={"summary": "One"}).json()["key"]
    url = f"{stack.sandbox_url}/browse/{key}"
    to_read = pm.call("POST", "/open-sandbox", params={"path": f"/browse/{key}"})["url"]
    with httpx.Client(trust_env=False, verify=False, follow_redirects=True) as browser:
        action = re.search(r'action="([^"]+)"', browser.get(to_read).text)[1]
        for refused in (url, to_read, f"{stack.sandbox_url}/browse/DEMO-0{action}"):
            assert browser.post(refused, data={"summary": "Two"}).status_code == 401
        assert "<h1>Two" in browser.post(url + action, data={"summary": "Two"}).text
