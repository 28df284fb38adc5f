"""The sandbox of `up` is for whoever is signed in."""

from datetime import timedelta

import httpx
import pytest

from tests.support.main_job import read
from tests.support.stack import running_stack
from whyledger.local.loopback import listen
from whyledger.local.sandbox import sign_in


@pytest.fixture
def link(pm):
    artifact = pm.artifact(pm.session(), "Secret plan.", title=f"Plan of {pm.user_id}")
    return pm.publish(pm.approve(artifact))["external_url"]


@pytest.fixture
def stranger():
    with httpx.Client(trust_env=False, verify=False) as http:
        yield http


def test_a_stranger_can_neither_read_nor_write(stack, link, stranger):
    paths = ("/", "/sandbox/content", "/wiki/api/v2/pages", "/rest/api/3/myself")
    for auth in (None, ("pm@sandbox.invalid", "sandbox")):
        for url in (link, f"{link}?pass=guess", *(stack.sandbox_url + path for path in paths)):
            assert stranger.get(url, auth=auth).status_code == 401
        for url in (f"{stack.sandbox_url}/sandbox/reset", f"{stack.url}/open-sandbox?path=/"):
            assert stranger.post(url, auth=auth).status_code == 401
    in_browser = stranger.get(link, headers={"Accept": "text/html"}, follow_redirects=True)
    assert "Sign in to read" in in_browser.text


def test_a_program_sends_its_token_either_way(stack, pm, link, stranger):
    assert "Secret plan." in pm.http.get(link).text
    assert "Secret plan." in stranger.get(link, auth=("x", stack.tokens.issue("pm"))).text


def test_a_pass_reads_one_path_for_a_short_time(stack, pm, link, stranger, monkeypatch):
    def passed(path):
        return httpx.URL(pm.call("POST", "/open-sandbox", params={"path": path})["url"])

    url = passed(httpx.URL(link).path)
    assert "Secret plan." in stranger.get(url).text
    assert stranger.get(url.copy_with(path="/sandbox/content")).status_code == 401
    assert stranger.post(passed("/sandbox/reset")).status_code == 401
    for path in ("@other.invalid", "//other.invalid", ".other.invalid"):
        assert str(passed(path)).startswith(f"{stack.sandbox_url}/")
    monkeypatch.setattr(sign_in, "PASS_LIFETIME", timedelta(seconds=-1))
    assert stranger.get(passed(url.path)).status_code == 401


def test_links_outlive_a_start_at_which_their_port_was_taken(tmp_path, database_url):
    with listen() as taken:
        old = taken.getsockname()[1]
        (tmp_path / "sandbox.port").write_text(str(old))
        with running_stack(tmp_path, database_url) as stack:
            meanwhile, port = stack.sandbox_url, int(stack.url.rpartition(":")[2])
    # On a port of the system's choosing, the page itself could take one of the two.
    with running_stack(tmp_path, database_url, port) as stack:
        stack.pm()
        assert read(f"http://127.0.0.1:{old}/") == read(meanwhile)
