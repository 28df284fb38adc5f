import errno

import httpx
import pytest

from tests.support.sandbox import Sandbox
from whyledger.errors import Misconfigured
from whyledger.local.sandbox.app import sandbox_app

PAGES = "/wiki/api/v2/pages"
SEARCH = "/rest/api/3/search/jql"


@pytest.fixture(scope="module")
def server():
    with Sandbox().running() as running:
        yield running


@pytest.fixture
def sandbox(server):
    server.empty()
    return server


def add_page(sandbox, title="Plan", value="<p>Text</p>", **more):
    body = {"representation": "storage", "value": value}
    return sandbox.http.post(PAGES, json={"spaceId": "65537", "title": title, "body": body} | more)


def doc(*content):
    return {"type": "doc", "version": 1, "content": list(content)}


def node(kind, *content, **attrs):
    return {"type": kind, "content": list(content), "attrs": attrs}


def text(words, *marks):
    return {"type": "text", "text": words, "marks": [{"type": mark} for mark in marks]}


def found(sandbox, jql="project = DEMO", **options):
    response = sandbox.http.get(
        SEARCH, params={"jql": jql, "fields": "key"}, **options
    ).raise_for_status()
    return [issue["key"] for issue in response.json()["issues"]]


@pytest.mark.parametrize(
    ("page", "status"),
    [
        ({"value": "<p>open"}, 400),
        ({"value": '<!DOCTYPE x [<!ENTITY a "b">]><p>&a;</p>'}, 400),
        ({"value": "x" * 5_300_000}, 413),
        ({"title": "x" * 256}, 400),
        ({"title": "TAKEN"}, 400),
        ({"spaceId": "1"}, 404),
        ({"parentId": "1"}, 404),
    ],
)
def test_a_page_that_confluence_would_refuse_is_refused(sandbox, page, status):
    add_page(sandbox, "Taken", "<p>a&nbsp;b</p>").raise_for_status()
    assert add_page(sandbox, **page).status_code == status
    assert len(sandbox.pages) == 1


def test_an_update_needs_the_next_version_and_detaches_comments(sandbox):
    page_id = add_page(sandbox).json()["id"]
    sandbox.control(f"pages/{page_id}/comments", text="Why?")
    body = {"representation": "storage", "value": "<p>New</p>"}
    update = {"id": page_id, "status": "current", "title": "Plan", "body": body}
    statuses = [
        sandbox.http.put(f"{PAGES}/{page_id}", json=update | {"version": {"number": n}}).status_code
        for n in (1, 3, 2, 2)
    ]
    assert statuses == [409, 409, 200, 409]
    assert sandbox.pages[0]["comments"][0]["status"] == "dangling"


@pytest.mark.parametrize(
    "fields",
    [
        {"summary": "x" * 256},
        {"summary": "two\nlines"},
        {"summary": ""},
        {"labels": ["two words"]},
        {"parent": {"key": "DEMO-9"}},
        {"customfield_1": 1},
        {"customfield_10016": "3"},
        {"customfield_10050": {"value": "Nobody"}},
        {"description": "plain text"},
        {"description": doc(node("paragraph", text("")))},
        {"description": doc(node("paragraph", text("x", "code", "strong")))},
        {"description": doc(node("blockquote", node("heading", text("x"), level=1)))},
        {"description": doc(node("taskList", node("taskItem", state="TODO"), localId="1"))},
        {"description": doc(node("bulletList"))},
        {"description": doc(node("panel", node("paragraph"), panelType="caution"))},
        {
            "description": doc(
                node("blockquote", node("panel", node("paragraph"), panelType="info"))
            )
        },
        {"description": doc(node("paragraph", text("x", "subsup")))},
        {"description": doc(node("paragraph", text("x" * 33_000)))},
    ],
)
def test_an_issue_that_jira_would_refuse_is_refused_by_field(sandbox, fields):
    response = sandbox.add_issue(**{"summary": "Fine"} | fields)
    assert (response.status_code, list(response.json()["errors"])) == (400, list(fields))
    assert sandbox.issues == []


def test_fields_can_be_taken_off_the_screen_or_required(sandbox):
    sandbox.behave(off_screen=["labels"], required=["customfield_10050"])
    errors = sandbox.add_issue("One", labels=["a"]).json()["errors"]
    assert errors.keys() == {"labels", "customfield_10050"}


def test_search_lags_two_seconds_unless_told_otherwise(sandbox):
    assert sandbox.control("behaviour")["search_lag_seconds"] == 2
    sandbox.behave(search_lag_seconds=3600)
    sandbox.add_issue("One")
    assert found(sandbox) == []
    sandbox.behave(search_lag_seconds=0)
    assert found(sandbox) == ["DEMO-1"]


def test_search_filters_orders_and_refuses_as_jira_does(sandbox):
    sandbox.behave(search_lag_seconds=0)
    sandbox.add_issue("Sign in", labels=["a"])
    sandbox.add_issue("Sign out", labels=["b"])
    assert found(sandbox, 'labels in (a, "b") ORDER BY created ASC') == ["DEMO-1", "DEMO-2"]
    assert found(sandbox, 'project=DEMO and summary ~ "out" AND created >= -5m') == ["DEMO-2"]
    for jql in ("", "ORDER BY created", "issue.property[whyledger].marker = a", "colour = red"):
        assert sandbox.http.get(SEARCH, params={"jql": jql}).status_code == 400
    assert sandbox.http.get("/rest/api/3/search").status_code == 410


def test_an_expired_token_finds_nothing_and_only_myself_tells(sandbox):
    sandbox.behave(search_lag_seconds=0)
    sandbox.add_issue("One")
    expired = ("pm@example.com", "expired")
    assert found(sandbox, auth=expired) == []
    assert sandbox.http.get("/rest/api/3/myself", auth=expired).status_code == 401


@pytest.mark.parametrize(("kind", "stored"), [("lose_response", 3), ("lose_request", 2)])
def test_a_fault_strikes_only_the_request_that_it_was_set_for(sandbox, kind, stored):
    sandbox.fault(kind, "/issue", skip=1)
    sandbox.add_issue("One").raise_for_status()
    with pytest.raises(httpx.RemoteProtocolError):
        sandbox.add_issue("Two")
    sandbox.add_issue("Three").raise_for_status()
    assert len(sandbox.issues) == stored


def test_a_reset_clears_the_traps_and_keeps_the_content(sandbox):
    sandbox.add_issue("One")
    sandbox.behave(token_expired=True)
    sandbox.fault("status", "/issue")
    sandbox.control("reset")
    assert sandbox.add_issue("Two").json()["key"] == "DEMO-2"


def test_content_outlives_a_restart(sandbox, tmp_path):
    sandbox.empty(tmp_path / "sandbox.json")
    page = add_page(sandbox).json()
    sandbox.add_issue("One")
    sandbox.empty(tmp_path / "sandbox.json")
    assert "Text" in sandbox.http.get("/wiki" + page["_links"]["webui"]).text
    assert sandbox.add_issue("Two").json()["key"] == "DEMO-2"


def test_edits_and_deletions_outlive_a_crash_in_the_middle_of_a_save(sandbox, tmp_path):
    sandbox.empty(file := tmp_path / "sandbox.json")
    page_id = add_page(sandbox).json()["id"]
    for summary in ("One", "Two", "Three"):
        sandbox.add_issue(summary)
    sandbox.http.delete("/rest/api/3/issue/DEMO-2")
    sandbox.control("issues/DEMO-1/edit", summary="A line\u2028separator")
    sandbox.control(f"pages/{page_id}/comments", text="Why?")
    before = sandbox.pages, sandbox.issues
    file.write_bytes(file.read_bytes() + b'{"pages":')
    sandbox.empty(file)
    assert (sandbox.pages, sandbox.issues) == before


def test_a_state_file_of_one_line_with_no_ending_is_read(sandbox, tmp_path):
    (file := tmp_path / "sandbox.json").write_text('{"pages":{},"issues":{},"last_issue":7}')
    sandbox.empty(file)
    assert sandbox.add_issue("One").json()["key"] == "DEMO-8"


def test_a_state_file_that_a_full_disk_tore_in_the_middle_is_read(sandbox, tmp_path):
    sandbox.empty(file := tmp_path / "sandbox.json")
    sandbox.add_issue("One")
    file.write_bytes(file.read_bytes() + b'{"pages":{},"folders":[],"iss')
    sandbox.add_issue('Two {"pages":')
    before = sandbox.issues
    sandbox.empty(file)
    assert (sandbox.issues, len(before)) == (before, 2)


def test_with_no_room_it_starts_and_takes_back_what_it_cannot_save(sandbox, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    sandbox.empty(file := tmp_path / "sandbox.json")
    sandbox.add_issue("One")
    file.write_bytes(file.read_bytes() + b'{"pag')
    with monkeypatch.context() as disk:
        disk.setattr("os.fsync", full)
        sandbox.empty(file)
        assert "No space left" in sandbox.add_issue("Two").json()["errorMessages"][0]
        assert (len(sandbox.issues), list(tmp_path.iterdir())) == (1, [file])
    assert sandbox.add_issue("Two").json()["key"] == "DEMO-2"
    sandbox.empty(file)
    assert len(sandbox.issues) == 2


def test_a_damaged_state_file_is_named_and_left_alone(tmp_path):
    (file := tmp_path / "sandbox.json").write_text("{")
    with pytest.raises(Misconfigured, match=r"sandbox\.json"):
        sandbox_app(file)
    assert file.read_text() == "{"


def test_users_text_stays_text_on_every_page(sandbox):
    markup = "<script>alert(1)</script>"
    body = '<script>x</script><p onclick="x">&lt;script&gt;<a href="javascript:x">label</a></p>'
    page = add_page(sandbox, markup, body).json()
    sandbox.control(f"pages/{page['id']}/comments", text=markup, selection=markup)
    link = text(markup) | {"marks": [{"type": "link", "attrs": {"href": "javascript:x"}}]}
    sandbox.add_issue(markup, description=doc(node("paragraph", link))).raise_for_status()
    for path in ("/", "/wiki" + page["_links"]["webui"], "/browse/DEMO-1"):
        response = sandbox.http.get(path).raise_for_status()
        assert "&lt;script&gt;" in response.text
        assert "WhyLedger sandbox" in response.text
        assert not any(bad in response.text for bad in ("<script", "onclick", "javascript:"))
        assert "default-src 'none'" in response.headers["content-security-policy"]


def test_an_unknown_issue_gets_a_page_that_says_so(sandbox):
    response = sandbox.http.get("/browse/DEMO-404")
    assert (response.status_code, "does not exist" in response.text) == (404, True)


@pytest.mark.parametrize(
    "headers", [{"Host": "example.com"}, {"Origin": "https://example.com"}, {"Origin": "null"}]
)
def test_other_sites_cannot_use_it_through_a_browser(sandbox, headers):
    assert sandbox.http.get("/", headers=headers).status_code == 403
    assert sandbox.http.post("/sandbox/pages", json={"title": "x"}, headers=headers).is_error
    assert sandbox.pages == []
