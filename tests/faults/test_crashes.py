"""Kill the server and Postgres at random under load. WHYLEDGER_TEST_KILLS=200 is the long form."""

import os
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count, cycle, islice

import httpx
import pytest

from tests.support.pm import BUSY, eventually
from tests.support.server import Server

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
STORIES = "".join(f"### US-{n}: {{name}} story {n}\nAs a PM, I want thing {n}.\n\n" for n in (1, 2))


@dataclass
class Acknowledged:
    """What one user was told had happened."""

    session_id: str = ""
    messages: list = field(default_factory=list)
    decisions: list = field(default_factory=list)
    artifacts: dict = field(default_factory=dict)


def work(server, user, stop):
    pm, told, pace = server.pm(user), Acknowledged(), random.Random(user)
    keys = count()

    def insist(method, path, **body):
        """Repeat until there is an answer. A 409 to a repeat means that the first got through."""
        headers, tries = {"Idempotency-Key": str(next(keys))}, count()

        def attempt():
            stop.wait(pace.uniform(0.2, 1))
            repeat = next(tries)
            try:
                response = pm.http.request(method, path, json=body or None, headers=headers)
            except httpx.TransportError:
                return None
            if response.status_code == 503:
                return None
            assert response.is_success or (repeat and response.status_code == 409), response.text
            return [response.json()]

        return eventually(attempt, 300)[0]

    told.session_id = insist("POST", "/api/sessions")["session_id"]
    session = f"/api/sessions/{told.session_id}"
    for number in count():
        name = f"{user} round {number}"
        turn = insist("POST", f"{session}/messages", text=f"/decide Said {name}")
        told.messages.append(f"{session}/turns/{turn['turn_id']}")
        insist("POST", f"{session}/decisions", summary=f"Posted {name}")
        told.decisions += [f"Said {name}", f"Posted {name}"]

        kind, target, place = pace.choice(
            [("prd", "confluence", "space"), ("user_stories", "jira", "project")]
        )
        made = insist(
            "POST", f"{session}/artifacts", artifact_type=kind, title=name, publish_target=target
        )
        path = f"/api/artifacts/{made['artifact_id']}"
        eventually(lambda: insist("GET", path)["allowed"], 300)  # noqa: B023
        drafted = insist("GET", path)
        assert drafted["error"] is None
        insist("PUT", path, content=STORIES.format(name=name), version=1)
        insist("POST", f"{path}/review", action="approve", version=2)
        insist("POST", f"{path}/publish", version=2, target_config={place: "DEMO"})
        told.artifacts[path] = name
        if stop.is_set():
            return told
    return None


def check(pm, told, in_atlassian):
    ended = [
        eventually(lambda: (t := pm.get(path))["status"] in ("done", "failed") and t, 300)  # noqa: B023
        for path in told.messages
    ]
    lost = [turn for turn in ended if not (turn["reply"] or "").startswith("Recorded decision")]
    assert lost == [], "a turn that was acknowledged and then given up is lost"
    replied = Counter(each["turn_id"] for each in pm.events(told.session_id, "reply"))
    assert replied == Counter(turn["turn_id"] for turn in ended)
    (session,) = pm.items("/api/sessions")
    assert session["turn_count"] == len(told.messages)
    assert Counter(each["summary"] for each in pm.items("/api/decisions")) == Counter(
        told.decisions
    )
    assert len(pm.items("/api/artifacts")) == len(told.artifacts)
    for path, name in told.artifacts.items():
        artifact = eventually(lambda: (a := pm.get(path))["status"] not in BUSY and a, 300)  # noqa: B023
        assert (artifact["version"], artifact["content"]) == (2, STORIES.format(name=name))
        assert [each["action"] for each in pm.items(f"{path}/reviews")] == ["approve", "publish"]
        states = {each["state"] for each in artifact["publications"]}
        assert artifact["status"] == "published" or "unknown" in states, artifact["error"]
        for each in artifact["publications"]:
            copies = in_atlassian()[each["title"]]
            assert copies == 1 if each["external_id"] else copies <= 1


@pytest.mark.timeout(400 + 60 * KILLS)
def test_nothing_acknowledged_is_lost_or_doubled_and_nothing_stays_busy(tmp_path):
    stop, dice = threading.Event(), random.Random(0)
    with Server(tmp_path) as server, ThreadPoolExecutor(USERS) as pool:
        users = {f"pm-{n}": pool.submit(work, server, f"pm-{n}", stop) for n in range(USERS)}
        try:
            for victims, seconds in islice(cycle(ROUND), KILLS):
                stop.wait(dice.uniform(*seconds))
                if victims != "server":
                    server.kill_postgres()
                if victims != "postgres":
                    server.kill()
                    server.start()
        finally:
            stop.set()
        told = {user: job.result() for user, job in users.items()}
        sandbox = server.sandbox_url

        def in_atlassian():
            content = server.pm().get(f"{sandbox}/sandbox/content")
            titles = [page["title"] for page in content["pages"].values()]
            return Counter(
                titles + [issue["fields"]["summary"] for issue in content["issues"].values()]
            )

        for user in users:
            check(server.pm(user), told[user], in_atlassian)
        assert set(in_atlassian().values()) == {1}
