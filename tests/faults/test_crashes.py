"""Kill the server and Postgres at random under load. WHYLEDGER_TEST_KILLS=200 is the long form."""

import os
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import count, cycle, islice, permutations
from math import inf

import httpx
import pytest

from tests.support.pm import BUSY, eventually
from tests.support.server import Server
from tests.support.team import join

KILLS = int(os.environ.get("WHYLEDGER_TEST_KILLS", "4"))
SETTLED, JUST_STARTED = (1, 6), (0, 0.5)
"""Seconds before a kill. One just after a start meets the same waiting turns again."""
ROUND = [
    *[(victims, SETTLED) for victims in ("server", "postgres", "both")],
    *[("server", JUST_STARTED)] * 4,
    ("postgres", JUST_STARTED),
    ("server", SETTLED),
    ("both", JUST_STARTED),
]
USERS = 20
"""In pairs, each with one project."""
MINUTES = "Product Manager: Decision: Heard {name}\nTech Lead: Fine.\nProduct Manager: Next.\n"
ENDED = ("done", "failed")
CUT_OFF = "job_cut_off"
STORIES = "".join(f"### US-{n}: {{name}} story {n}\nAs a PM, I want thing {n}.\n\n" for n in (1, 2))


@dataclass
class Acknowledged:
    """What one user was told had happened."""

    session_id: str = ""
    messages: list = field(default_factory=list)
    decisions: list = field(default_factory=list)
    artifacts: dict = field(default_factory=dict)
    sources: list = field(default_factory=list)
    started: set = field(default_factory=set)


def work(server, user, teammate, project, stop, writes):
    pm, told, pace = server.pm(user), Acknowledged(), random.Random(user)
    other, sandbox = server.pm(teammate), server.sandbox_url
    keys = count()

    def until(condition):
        """Kills may put anything off, so the time that it may take starts when they end."""
        return eventually(
            lambda: condition() or (stop.is_set() and eventually(condition, 300)), inf
        )

    def insist(method, path, by=pm, **body):
        """Repeat until there is an answer. A 409 to a repeat means that the first got through."""
        headers, tries = {"Idempotency-Key": f"{user}-{next(keys)}"}, count()

        def attempt():
            stop.wait(pace.uniform(0.2, 1))
            repeat = next(tries)
            try:
                response = by.http.request(method, path, json=body or None, headers=headers)
            except httpx.TransportError:
                return None
            if response.status_code == 503:
                return None
            if response.status_code == 422 and response.json()["code"] == CUT_OFF:
                return [response.json()]
            assert response.is_success or (repeat and response.status_code == 409), response.text
            if method != "GET":
                writes.append(path)
            return [response.json() if response.content else None]

        return until(attempt)[0]

    def finished(path, by=pm, **body):
        """The result of a POST that may be a job. One that was cut off too often is asked again."""
        answer = insist("POST", path, by, **body)
        if "job_id" in answer:
            at = f"/api/jobs/{answer['job_id']}"
            job = until(lambda: (j := insist("GET", at, by))["status"] in ENDED and j)
            assert job["error"] is None or job["error"]["code"] == CUT_OFF, job
            answer = job["error"] or job["result"]
        return finished(path, by, **body) if answer.get("code") == CUT_OFF else answer

    def bring_in_minutes(name):
        body = {"project": project, "name": name, "text": MINUTES.format(name=name)}
        source = finished("/api/sources", **body)
        told.sources.append(name)
        (found,) = insist("GET", f"/api/proposals?source_id={source['source_id']}")["items"]
        insist("POST", "/api/proposals/confirm", ids=[found["proposal_id"]])
        told.decisions.append(f"Heard {name}")

    def start_work_and_sync(path):
        artifact = until(lambda: (a := insist("GET", path))["status"] not in BUSY and a)
        if artifact["status"] == "published":
            if (first := artifact["publications"][0])["kind"] != "page":
                edit = f"{sandbox}/sandbox/issues/{first['external_id']}/edit"
                insist("POST", edit, status="In Progress")
                told.started.add(first["external_id"])
            finished(f"{path}/sync", by=other)

    told.session_id = insist("POST", "/api/sessions", project=project)["session_id"]
    session = f"/api/sessions/{told.session_id}"
    for number in count():
        name = f"{user} round {number}"
        turn = insist("POST", f"{session}/messages", text=f"/decide Said {name}")
        told.messages.append(f"{session}/turns/{turn['turn_id']}")
        insist("POST", f"{session}/decisions", summary=f"Posted {name}")
        told.decisions += [f"Said {name}", f"Posted {name}"]

        bring_in_minutes(name)

        kind, target, place = pace.choice(
            [("prd", "confluence", "space"), ("user_stories", "jira", "project")]
        )
        made = insist(
            "POST", f"{session}/artifacts", artifact_type=kind, title=name, publish_target=target
        )
        path = f"/api/artifacts/{made['artifact_id']}"
        until(lambda: insist("GET", path)["allowed"])  # noqa: B023
        drafted = insist("GET", path)
        assert drafted["error"] is None
        insist("PUT", path, content=STORIES.format(name=name), version=1)
        insist("POST", f"{path}/review", by=other, action="approve", version=2)
        insist("POST", f"{path}/publish", version=2, target_config={place: "DEMO"})
        told.artifacts[path] = name
        start_work_and_sync(path)
        if stop.is_set():
            return told
    return None


def has_gone_on(users, writes, enough):
    """On a busy machine, kills by the clock alone would leave no time for any work."""
    for user in users:
        if user.done():
            user.result()
    return len(writes) >= enough


def check(pm, told):
    """Gives the user's pages and issues, once nothing of theirs is busy."""
    ended = [
        eventually(lambda: (t := pm.get(path))["status"] in ENDED and t, 300)  # noqa: B023
        for path in told.messages
    ]
    lost = [turn for turn in ended if not (turn["reply"] or "").startswith("Recorded decision")]
    assert lost == [], "a turn that was acknowledged and then given up is lost"
    replied = Counter(each["turn_id"] for each in pm.events(told.session_id, "reply"))
    assert replied == Counter(turn["turn_id"] for turn in ended)
    (session,) = pm.items("/api/sessions")
    assert session["turn_count"] == len(told.messages)
    decided = [x["summary"] for x in pm.items("/api/decisions") if x["recorded_by"] == pm.user_id]
    assert Counter(decided) == Counter(told.decisions)
    brought = [x for x in pm.items("/api/sources") if x["created_by"] == pm.user_id]
    assert Counter((x["name"], x["version"], x["turn_count"]) for x in brought) == Counter(
        (name, 1, 3) for name in told.sources
    )
    publications = []
    for path, name in told.artifacts.items():
        artifact = eventually(lambda: (a := pm.get(path))["status"] not in BUSY and a, 300)  # noqa: B023
        assert (artifact["version"], artifact["content"]) == (2, STORIES.format(name=name))
        assert [each["action"] for each in pm.items(f"{path}/reviews")] == ["approve", "publish"]
        states = {each["state"] for each in artifact["publications"]}
        assert artifact["status"] == "published" or "unknown" in states, artifact["error"]
        publications += artifact["publications"]
        if artifact["status"] == "published":
            for each in pm.post(f"{path}/sync", 200)["publications"]:
                assert (each["remote"]["state"], each["remote"]["error"]) == ("same", None)
                is_started = each["remote"]["category"] == "in_progress"
                assert is_started == (each["external_id"] in told.started)
    return publications


def check_pair(members, told):
    """Both see all of the project's work, numbered with no gap, and nothing else."""
    for pm in members:
        for kind, letter in (("decisions", "D"), ("sources", "S")):
            total = sum(len(getattr(each, kind)) for each in told)
            refs = Counter(each["ref"] for each in pm.items(f"/api/{kind}"))
            assert refs == Counter(f"{letter}-{n + 1}" for n in range(total))
        assert len(pm.items("/api/artifacts")) == sum(len(each.artifacts) for each in told)
        assert pm.items("/api/proposals") == []


def check_atlassian(content, publications):
    """Each page and issue is there once. One whose answer was lost may be missing."""
    titles = Counter(page["title"] for page in content["pages"].values())
    titles.update(issue["fields"]["summary"] for issue in content["issues"].values())
    assert set(titles.values()) == {1}
    assert {each["title"] for each in publications if each["external_id"]} <= set(titles)


@pytest.mark.timeout(400 + 60 * KILLS)
def test_nothing_acknowledged_is_lost_or_doubled_and_nothing_stays_busy(tmp_path):
    stop, dice, writes = threading.Event(), random.Random(0), []
    with Server(tmp_path) as server, ThreadPoolExecutor(USERS) as pool:
        pairs, users = [(f"pm-{n}", f"pm-{n + 1}") for n in range(0, USERS, 2)], {}
        for pair in pairs:
            owner, editor = map(server.pm, pair)
            project = owner.post("/api/projects", name="Shared")["project_id"]
            join(owner, project, editor)
            for user, teammate in permutations(pair):
                users[user] = pool.submit(work, server, user, teammate, project, stop, writes)
        try:
            for victims, seconds in islice(cycle(ROUND), KILLS):
                enough = len(writes) + USERS // 2 * (seconds == SETTLED)
                stop.wait(dice.uniform(*seconds))
                eventually(partial(has_gone_on, users.values(), writes, enough), 300)
                if victims != "server":
                    server.kill_postgres()
                if victims != "postgres":
                    server.kill()
                    server.start()
        finally:
            stop.set()
        told = {user: job.result() for user, job in users.items()}
        sent = [each for user in users for each in check(server.pm(user), told[user])]
        for pair in pairs:
            check_pair(map(server.pm, pair), [told[user] for user in pair])
        check_atlassian(server.pm().get(f"{server.sandbox_url}/sandbox/content"), sent)
        assert any(each.started for each in told.values()), "no sync had a change to find"
