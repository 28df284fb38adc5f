"""Fifty PMs at once, each doing the main job without a pause for thought."""

import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.measure import report
from benchmarks.running import Client, up

PMS = 50
POLL_SECONDS = 1.0


def main_job(client: Client, name: str) -> None:
    session = client.session(name)
    client.turn(session, "/decide Push only because engineers never read email", POLL_SECONDS)
    client.call("POST", f"{session}/decisions", summary="Five alerts a day", reasoning="Fatigue")
    for kind, target, place in (
        ("prd", "confluence", "space"),
        ("user_stories", "jira", "project"),
    ):
        body = {"artifact_type": kind, "title": f"{name} {kind}", "publish_target": target}
        artifact = (
            f"/artifacts/{client.call('POST', f'{session}/artifacts', **body)['artifact_id']}"
        )
        client.settled(artifact, POLL_SECONDS)
        client.call("POST", f"{artifact}/review", action="request_revision", feedback="And nights?")
        client.settled(artifact, POLL_SECONDS)
        client.call("GET", f"{artifact}/preview")
        client.call("POST", f"{artifact}/review", action="approve", version=2)
        client.call("POST", f"{artifact}/publish", target_config={place: "DEMO"})
        client.settled(artifact, POLL_SECONDS)
        client.call("GET", f"{session}/events")
    client.call("POST", f"{session}/complete")
    session = client.session(name)
    client.turn(session, "/why push only", POLL_SECONDS)
    for path in (session, "/sessions", f"/decisions?project={name}", f"/artifacts?project={name}"):
        client.call("GET", path)


def main() -> None:
    with up() as server, ThreadPoolExecutor(PMS) as pool:
        main_job(server.client("first"), "First")  # loads the embedder
        process = psutil.Process(server.pid)
        idle = process.memory_info().rss
        clients = [server.client(f"pm-{number}") for number in range(PMS)]
        start = time.perf_counter()
        jobs = [pool.submit(main_job, each, f"Project{n}") for n, each in enumerate(clients)]
        errors = [error for job in jobs if (error := job.exception())]
        seconds = time.perf_counter() - start
        report(f"Errors among {PMS} PMs at once", len(errors), str(errors[:1] or ""), at_most=0)
        report("Seconds until all had finished", seconds)
        report("Server memory before, MB", idle / 2**20)
        report("Server memory after, MB", process.memory_info().rss / 2**20)
        postgres = sum(child.memory_full_info().uss for child in process.children(recursive=True))
        report("Postgres after, MB (private pages)", postgres / 2**20)

    times: defaultdict[str, list[float]] = defaultdict(list)
    for client in clients:
        for route, each in client.times.items():
            times[route] += each
    for route, each in sorted(times.items()):
        detail = f"95th percentile {statistics.quantiles(each, n=20)[-1]:.0f} ms, {len(each)} calls"
        report(f"Median ms, {route}", statistics.median(each), detail)


if __name__ == "__main__":
    main()
