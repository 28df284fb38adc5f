"""Fifty PMs at once, two to a project, each doing the main job without a pause for thought."""

import statistics
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import permutations

import psutil

from benchmarks.measure import report
from benchmarks.running import Client, Up, up

PMS = 50
MEETING_TURNS = 60
POLL_SECONDS = 1.0


@dataclass(frozen=True)
class Member:
    client: Client
    teammate: Client
    """The other member, on a connection that only this one's thread uses."""
    project: str
    name: str


def pair(server: Up, number: int) -> list[Member]:
    owner, editor = f"owner-{number}", f"editor-{number}"
    client = server.client(owner)
    project = client.call("POST", "/projects", name=f"Project {number}")["project_id"]
    code = client.call("POST", f"/projects/{project}/invitations", role="editor")["code"]
    server.client(editor).call("POST", "/invitations/accept", code=code)
    return [
        Member(server.client(user), server.client(other), project, user)
        for user, other in permutations((owner, editor))
    ]


def main_job(member: Member) -> None:
    client, project, name = member.client, member.project, member.name
    talk = [f"Speaker {n % 4}: Point {n} of {name} is about alerts." for n in range(MEETING_TURNS)]
    text = "\n".join([*talk, f"Speaker 0: Decision: Put {name} on call because someone must be."])
    source = client.finished("/sources", POLL_SECONDS, project=project, name=name, text=text)
    found = client.call("GET", f"/proposals?source_id={source['source_id']}")["items"]
    # A tag gives each member a part of the project, so that their backlogs do not repeat.
    edits = {each["proposal_id"]: {"tags": [name]} for each in found}
    client.call("POST", "/proposals/confirm", ids=list(edits), edits=edits)
    session = client.session(project)
    client.turn(session, f"/decide #{name} Page {name} by push because it is read", POLL_SECONDS)
    limit = f"Send {name} five alerts a day"
    client.call("POST", f"{session}/decisions", summary=limit, reasoning="Fatigue", tags=[name])
    for kind, target, place in (
        ("prd", "confluence", "space"),
        ("user_stories", "jira", "project"),
    ):
        body = {"artifact_type": kind, "title": f"{name} {kind}", "publish_target": target}
        made = client.call("POST", f"{session}/artifacts", tags=[name], **body)
        artifact = f"/artifacts/{made['artifact_id']}"
        client.settled(artifact, POLL_SECONDS)
        client.call("POST", f"{artifact}/review", action="request_revision", feedback="And nights?")
        client.settled(artifact, POLL_SECONDS)
        client.call("GET", f"{artifact}/preview")
        member.teammate.call("POST", f"{artifact}/review", action="approve", version=2)
        client.call("POST", f"{artifact}/publish", target_config={place: "DEMO"})
        client.settled(artifact, POLL_SECONDS)
        member.teammate.finished(f"{artifact}/sync", POLL_SECONDS)
        client.call("GET", f"{session}/events")
    client.call("POST", f"{session}/complete")
    session = client.session(project)
    client.turn(session, "/why push", POLL_SECONDS)
    lists = [f"/{each}?project={project}" for each in ("decisions", "artifacts", "sources")]
    for path in (session, "/sessions", *lists):
        client.call("GET", path)


def is_whole(member: Member) -> bool:
    """The member sees both people's work, once each, and every page and issue as it was sent."""
    decisions, sources, artifacts, proposals = (
        member.client.call("GET", f"/{each}")["items"]
        for each in ("decisions", "sources", "artifacts", "proposals")
    )
    remotes = [item["remote"] for each in artifacts for item in each["publications"]]
    return (
        sorted(each["ref"] for each in decisions) == [f"D-{n}" for n in range(1, 7)]
        and [each["turn_count"] for each in sources] == [MEETING_TURNS + 1] * 2
        and [each["status"] for each in artifacts] == ["published"] * 4
        and {remote and remote["state"] for remote in remotes} == {"same"}
        and not proposals
    )


def main(pms: int = PMS) -> None:
    with up() as server, ThreadPoolExecutor(pms) as pool:
        main_job(pair(server, 0)[0])  # loads the embedder
        process = psutil.Process(server.pid)
        idle = process.memory_info().rss
        members = [each for number in range(pms // 2) for each in pair(server, number + 1)]
        start = time.perf_counter()
        jobs = [pool.submit(main_job, each) for each in members]
        errors = [error for job in jobs if (error := job.exception())]
        seconds = time.perf_counter() - start
        report(
            f"Errors among {len(members)} PMs at once",
            len(errors),
            str(errors[:1] or ""),
            at_most=0,
        )
        broken = sum(not is_whole(each) for each in members)
        report("Members who miss work, or see it twice", broken, at_most=0)
        report("Seconds until all had finished", seconds)
        report("Server memory before, MB", idle / 2**20)
        report("Server memory after, MB", process.memory_info().rss / 2**20)
        postgres = sum(child.memory_full_info().uss for child in process.children(recursive=True))
        report("Postgres after, MB (private pages)", postgres / 2**20)

    times: defaultdict[str, list[float]] = defaultdict(list)
    for client in (each for member in members for each in (member.client, member.teammate)):
        for route, each in client.times.items():
            times[route] += each
    for route, each in sorted(times.items()):
        detail = f"95th percentile {sorted(each)[len(each) * 95 // 100]:.0f} ms, {len(each)} calls"
        report(f"Median ms, {route}", statistics.median(each), detail)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
