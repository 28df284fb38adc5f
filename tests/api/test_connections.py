"""A person's own site and model: saving, testing, and where their secrets go."""

import pytest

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
