"""What the sandbox does with pages and comments, as Confluence is reported to."""

import pytest
from starlette.testclient import TestClient

from whyledger.local.sandbox.app import sandbox_app

API = "/wiki/api/v2"
BODY = '<p>Café one two</p><ac:structured-macro ac:name="toc"></ac:structured-macro>'


@pytest.fixture
def http():
    client = TestClient(sandbox_app(), base_url="http://127.0.0.1")
    client.auth = ("pm@example.com", "t")
    return client


def storage(value):
    return {"representation": "storage", "value": value}


def created(http):
    new = {"spaceId": "65537", "title": "Plan", "body": storage(BODY)}
    return http.post(f"{API}/pages", json=new).json()["id"]


def body_of(http, page_id, **params):
    page = http.get(f"{API}/pages/{page_id}", params={"body-format": "storage"} | params).json()
    return page["body"]["storage"]["value"]


def put(http, page_id, number, value):
    update = {"id": page_id, "status": "current", "title": "Plan", "body": storage(value)}
    return http.put(f"{API}/pages/{page_id}", json=update | {"version": {"number": number}})


def test_saving_rewrites_a_body_and_a_put_only_restores_a_trashed_page(http):
    first = body_of(http, page_id := created(http))
    assert ("Caf&eacute;" in first, "ac:macro-id" in first) == (True, True)
    http.delete(f"{API}/pages/{page_id}")
    assert http.get(f"{API}/pages/{page_id}").json()["status"] == "trashed"
    assert http.get(f"{API}/pages", params={"id": page_id}).json()["results"] == []
    assert put(http, page_id, 2, "<p>New</p>").json()["status"] == "current"
    assert body_of(http, page_id) == first == body_of(http, page_id, version=1)
    assert http.get(f"{API}/pages", params={"id": ",".join(["1"] * 251)}).status_code == 400


def test_a_comment_stays_attached_only_by_its_marker(http):
    page_id = created(http)
    kept, lost = (
        http.post(
            f"{API}/inline-comments",
            json={
                "pageId": page_id,
                "body": storage("<p>Why?</p>"),
                "inlineCommentProperties": {"textSelection": words},
            },
        ).json()
        for words in ("one", "two")
    )
    body = body_of(http, page_id).replace(lost["properties"]["inlineMarkerRef"], "other")
    assert put(http, page_id, 2, body).is_success
    resolve = {"version": {"number": 2}, "resolved": True}
    answers = [http.put(f"{API}/inline-comments/{x['id']}", json=resolve) for x in (kept, lost)]
    assert [each.status_code for each in answers] == [200, 400]
    listed = http.get(f"{API}/pages/{page_id}/inline-comments").json()["results"]
    assert [each["resolutionStatus"] for each in listed] == ["resolved", "dangling"]
