"""A person's own site and model: saving, testing, and where their secrets go."""

import pytest

from tests.support.publishing import Publisher
from tests.support.sandbox import Sandbox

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
