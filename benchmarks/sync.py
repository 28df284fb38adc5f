"""How many requests does syncing 500 unchanged issues take? They are adopted from a sandbox."""

import time
from collections import Counter
from typing import Any

import httpx
from starlette.types import Receive, Scope, Send

from benchmarks.measure import report
from benchmarks.running import Client, up
from whyledger.local.loopback import serve
from whyledger.local.sandbox.app import sandbox_app

ISSUES, EPICS = 500, 20


def awaited(pm: Client, path: str, **body: str) -> tuple[dict[str, Any], float]:
    start = time.perf_counter()
    answer = pm.call("POST", path, **body)
    if "job_id" in answer:
        job = pm.until(f"/jobs/{answer['job_id']}", lambda x: x["result"] or x["error"], 0.2)
        answer = job["result"] or job["error"]
    return answer, time.perf_counter() - start


def fill(site: str) -> None:
    with httpx.Client(base_url=site, trust_env=False) as http:
        for n in range(ISSUES):
            issue: dict[str, Any] = {
                "summary": f"Alert team {n}",
                "text": f"Team {n} needs an alert.",
            }
            story = {"parent": f"DEMO-{n % EPICS + 1}", "criterion": "It arrives", "points": 3}
            issue |= {"type": "Epic"} if n < EPICS else story
            http.post("/sandbox/issues", json=issue).raise_for_status()


def main() -> None:
    sandbox, requests = sandbox_app(), Counter[str]()

    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        requests.update([scope["path"]] if scope["type"] == "http" else [])
        await sandbox(scope, receive, send)

    credentials: dict[str, Any] = {
        "atlassian_email": "pm@example.com",
        "atlassian_token": "sandbox",
    }
    with serve(counted) as site, up(atlassian_site=site, **credentials) as server:
        fill(site)
        pm = server.client("pm")
        kind = {"artifact_type": "user_stories", "publish_target": "jira", "title": "Alerts"}
        backlog, adopting = awaited(
            pm, "/artifacts", project="Alerts", url="project = DEMO", **kind
        )
        requests.clear()
        backlog, syncing = awaited(pm, f"/artifacts/{backlog['artifact_id']}/sync")
    states = Counter(each["remote"]["state"] for each in backlog["publications"])
    if states != {"same": ISSUES}:
        raise RuntimeError(f"The issues came back as {states}.")
    detail = f"{syncing:.1f} s; adopting them took {adopting:.1f} s"
    report(f"Requests to sync {ISSUES} unchanged issues", requests.total(), detail, at_most=12)


if __name__ == "__main__":
    main()
