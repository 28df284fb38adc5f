import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from pydantic import BaseModel

from whyledger.agents.children.server import a2a_app
from whyledger.delegation.client import Children, over_http
from whyledger.delegation.skills import Skill
from whyledger.errors import ChildFailed, Unavailable
from whyledger.local.loopback import serve


class Note(BaseModel):
    text: str
    count: int | None = 1


class Empty(BaseModel):
    pass


def skill(name, request=Note):
    return Skill("jira", name, f"The skill {name}.", request, Note)


def crash(note):
    raise KeyError(note.text)


def refuse(_):
    raise Unavailable("Jira is away; try later.")


started, release = threading.Event(), threading.Event()


def wait(note):
    started.set()
    assert release.wait(60)
    return note


@pytest.fixture(scope="module")
def url():
    offered = {
        skill("echo"): lambda note: note,
        skill("crash"): crash,
        skill("refuse"): refuse,
        skill("wait"): wait,
    }
    with serve(a2a_app("jira", "A test child.", offered)) as url:
        yield url


@pytest.fixture
def children(url):
    return Children(over_http({"jira": url}, "secret"))


@pytest.mark.parametrize("count", [None, 2**60])
def test_a_request_and_its_result_cross_unchanged(children, count):
    note = Note(text="naïve\r\n日本語 " * 50_000, count=count)
    assert children.call(skill("echo"), note) == note


def test_a_crash_is_a_failure_and_its_text_is_not_logged(children, caplog):
    note = Note(text="private plan")
    with pytest.raises(ChildFailed, match=r"jira agent crashed \(KeyError\)"):
        children.call(skill("crash"), note)
    assert "KeyError" in caplog.text
    assert note.text not in caplog.text


def test_a_childs_own_error_keeps_its_words_and_never_reads_as_not_sent(children):
    with pytest.raises(ChildFailed, match="Jira is away") as failure:
        children.call(skill("refuse"), Note(text="x"))
    assert failure.value.extras == {"child_code": "unavailable"}


def test_an_unknown_skill_or_a_wrong_request_is_named(children):
    with pytest.raises(ChildFailed, match="one of: echo, crash"):
        children.call(skill("publish"), Note(text="x"))
    with pytest.raises(ChildFailed, match="wrong at text"):
        children.call(skill("echo", Empty), Empty())


def test_a_working_child_shows_as_busy_and_still_answers(children, url):
    with ThreadPoolExecutor(1) as pool, httpx.Client(base_url=url, trust_env=False) as http:
        waiting = pool.submit(children.call, skill("wait"), Note(text="x"))
        assert started.wait(60)
        busy = http.get("/ping").json()["status"]
        release.set()
        waiting.result()
        assert (busy, http.get("/ping").json()["status"]) == ("HealthyBusy", "Healthy")


def test_the_card_lists_the_skills(url):
    card = httpx.get(f"{url}/.well-known/agent-card.json", trust_env=False).json()
    assert [each["id"] for each in card["skills"]] == ["echo", "crash", "refuse", "wait"]


def test_a_child_that_has_stopped_is_unavailable():
    with serve(a2a_app("jira", "A test child.", {})) as url:
        children = Children(over_http({"jira": url}, "secret"))
    with pytest.raises(Unavailable):
        children.call(skill("echo"), Note(text="x"))


@pytest.mark.parametrize(
    "reply",
    [
        b"",
        b"[]",
        {"error": {"code": -32603, "message": "Internal error"}},
        {"result": {"kind": "message", "parts": []}},
        {"result": {"status": {"state": "working"}}},
        {"result": {"status": {"state": "completed"}}},
        {"result": {"status": {"state": "completed"}, "artifacts": [{"parts": [{"data": {}}]}]}},
        ConnectionResetError(),
    ],
)
def test_anything_but_a_completed_result_fails_and_is_sent_once(reply):
    sent = []

    def send(child, body):
        sent.append(body)
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, bytes) else json.dumps(reply).encode()

    with pytest.raises(ChildFailed):
        Children(send).call(skill("echo"), Note(text="x"))
    assert len(sent) == 1


def test_the_client_imports_nothing_heavy():
    code = "import sys, whyledger.delegation.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"a2a", "strands", "httpx"} & set(loaded)
