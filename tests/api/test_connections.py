"""A person's own site and model: saving, testing, and where their secrets go."""

import pytest

from tests.support.publishing import Publisher, states
from tests.support.sandbox import Sandbox
from tests.support.team import join
from whyledger.workflows import publish_sender

SITE, MODEL = "/api/connections/atlassian", "/api/connections/model"
TOKEN = "ATATT-quokka-token"


@pytest.fixture(scope="module")
def sites():
    with Sandbox().running() as first, Sandbox().running() as second:
        yield first, second


@pytest.fixture
def site(sites):
    for each in sites:
        each.empty()
    return sites[0]


def account(site, token=TOKEN, email="pm@example.com"):
    return {"site": site.url, "email": email, "token": token}


def in_use(pm, name):
    return next(each for each in pm.items("/api/connections") if each["name"] == name)


def test_a_site_is_tried_before_it_is_saved_and_is_one_persons(stack, pm, site):
    assert "the sandbox" in pm.post(f"{SITE}/test", 200)["detail"]
    refused = pm.post(f"{SITE}/test", 200, **account(site, "expired"))
    assert not refused["ok"]
    assert "API token in Settings" in refused["detail"]
    assert "WHYLEDGER" not in refused["detail"]
    assert pm.post(f"{SITE}/test", 200, **account(site))["ok"]
    assert in_use(pm, "atlassian")["origin"] == "none"

    pasted = account(site, f" {TOKEN}\n") | {"site": f"{site.url}/wiki/spaces/DEMO/overview?x=1"}
    saved = pm.put(SITE, 200, **pasted)
    assert (saved["origin"], saved["site"], saved["saved"]) == ("user", site.url, ["token"])
    assert pm.post(f"{SITE}/test", 200)["detail"].count("knows you as") == 2
    assert pm.get("/api/about")["atlassian_site"] == site.url
    assert in_use(stack.pm(), "atlassian")["origin"] == "none"
    for _ in range(2):
        pm.delete(SITE, 204)
    assert pm.get("/api/about")["atlassian_site"] is None


def test_each_site_has_publications_of_its_own(stack, site, sites):
    pm, (first, second) = Publisher(stack), sites
    pm.put(SITE, **account(first))
    parent = first.control("pages", title="Plans")["id"]
    prd = pm.publish(pm.prd(), parent_page_id=parent)
    pm.act(prd, "publish", 409)

    pm.put(SITE, **account(second))
    assert second.control("pages", title="Payroll")["id"] == parent
    assert pm.publishing(prd)["other_site"] == first.url
    assert [each["change"] for each in pm.preview(prd)["items"]] == ["create"]
    prd = pm.act(prd, "publish", 202)
    assert prd["external_url"].startswith(second.url)
    assert [page["parent_id"] for page in second.pages] == [None, None]

    pm.put(SITE, **account(first))
    prd = pm.republish(prd, "## Goal\n\nRewritten.\n")
    assert prd["external_url"].startswith(first.url)
    assert ["Rewritten" in page["body"] for page in first.pages] == [False, True]
    assert not any("Rewritten" in page["body"] for page in second.pages)


def test_a_saved_token_goes_to_no_other_site(stack, pm, site, sites):
    first, second = sites
    pm.put(SITE, **account(first))
    again = {"site": f"{first.url}/", "email": "renamed@example.com"}
    assert pm.put(SITE, **again)["saved"] == ["token"]
    assert pm.post(f"{SITE}/test", **again)["ok"]
    moved = again | {"site": second.url}
    assert pm.put(SITE, 422, **moved)["code"] == "secret_needed"
    assert pm.post(f"{SITE}/test", 422, **moved)["code"] == "secret_needed"
    with stack.services.db.autocommit() as tx:  # nor if its row is changed
        tx.run("UPDATE connections SET address = %s WHERE user_id = %s", (second.url, pm.user_id))
    assert "Type it again" in pm.post(f"{SITE}/test")["detail"]
    assert second.exchanges == []


def test_tokens_with_scopes_publish_through_the_gateway(stack, site):
    pm = Publisher(stack)
    site.behave(scoped_tokens={"for-jira": ["jira"], "for-pages": ["confluence"]})
    half = pm.post(f"{SITE}/test", **account(site, "for-jira"))
    assert not half["ok"]
    assert "the Confluence token in Settings" in half["detail"]
    assert "Jira knows you" in half["detail"]

    pm.put(SITE, **account(site, "for-jira"), confluence_token="for-pages")
    for published in (pm.publish(pm.prd()), pm.publish(pm.stories(1))):
        assert published["status"] == "published"
        assert published["external_url"].startswith(site.url)
        assert "/ex/" not in published["external_url"]
    assert {path.split("/")[2] for _, path in site.writes} == {"jira", "confluence"}


@pytest.mark.parametrize("kind", ["prd", "user_stories"])
def test_a_lost_reply_is_recognised_when_another_member_retries(stack, site, monkeypatch, kind):
    monkeypatch.setattr(publish_sender, "PAUSES", ())
    first = Publisher(stack)
    project_id = first.get(f"/api/sessions/{first.session_id}")["project_id"]
    second = join(first, project_id, stack.pm())
    first.put(SITE, **account(site, email="first@example.com"))
    second.put(SITE, **account(site, "another-token", "second@example.com"))
    site.behave(search_lag_seconds=0)
    site.fault("lose_response", "/pages" if kind == "prd" else "/issue")
    failed = first.publish(first.prd() if kind == "prd" else first.stories(1))
    assert (failed["status"], states(failed)[0]) == ("publish_failed", "unknown")

    done = second.act(failed, "retry-publish", 202)
    assert (done["status"], done["published_by"]) == ("published", second.user_id)
    made = site.pages if kind == "prd" else site.issues
    assert len(made) == len(done["publications"]) == len({each["author"] for each in made})
