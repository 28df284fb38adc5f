"""One project after a year beside a tenth of it, on two servers that take turns.

The data is kept under build/year until the schema or its recipe changes.
Each run works on a copy.
"""

import hashlib
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil

from benchmarks import year_data
from benchmarks.measure import report
from benchmarks.recall_data import BUILD
from benchmarks.running import Client, Up, up
from benchmarks.year_data import DAYS, PROJECT, TEAM
from whyledger.db.migrate import MIGRATIONS

KEPT, SIZES, ROUNDS = BUILD / "year", (DAYS // 10, DAYS), 11
PAGE = "limit=20"
"""The smaller project has twenty artifacts, so with this the two pages are of one size."""
LISTS = ("decisions", "artifacts", "sources", "proposals", "questions", "sessions", "memory")
PROJECT_LISTS = ("open", "changes", "reversals", "conflicts", "dependants", "members")
TOTALS = {"Counting all open items": "open/counts", "Marking all decisions that wait": "attention"}
TARGETS = {"Passages": 3} | dict.fromkeys(TOTALS)


class Team:
    """What a PM does on one server, with the milliseconds of each thing."""

    def __init__(self, server: Up) -> None:
        self.server = server
        self.times: defaultdict[str, list[float]] = defaultdict(list)
        self.peak = 0
        self.key = self.client.call("GET", "/projects")["items"][0]["project_id"]
        self.project = f"/projects/{self.key}"
        self.cold = self.timed("", self.passages, 0) / 1000
        self.settle()
        self.session = self.client.session(PROJECT)
        self.latest = self.client.call(
            "POST", "/decisions", project=PROJECT, summary="Pay partners"
        )
        listed = self.client.call("GET", f"/artifacts?project={PROJECT}&limit=500")["items"]
        self.tagged, self.untagged = (
            next(
                x["artifact_id"] for x in listed[len(listed) // 2 :] if bool(x["tags"]) == has_tags
            )
            for has_tags in (True, False)
        )

    @property
    def client(self) -> Client:
        """A new one, since the server closes a connection while the other has its turn."""
        return self.server.client("pm")

    def timed(self, what: str, work: Callable[..., object], *args: object, **body: object) -> float:
        start = time.perf_counter()
        work(*args, **body)
        ms = (time.perf_counter() - start) * 1000
        self.times[what].append(ms)
        self.peak = max(self.peak, psutil.Process(self.server.pid).memory_info().rss)
        return ms

    def passages(self, number: int) -> None:
        """The members take turns."""
        query = f"Who was confused by the {year_data.subject(number)}?"
        member = self.server.client(TEAM[number % len(TEAM)])
        assert member.call("POST", "/memory/passages", query=query, project=self.key)["items"]

    def write(self, number: int) -> None:
        chance = random.Random(number)
        summary, reason = year_data.statement(chance, f"the {year_data.THINGS[number]} of partners")
        body = {"project": PROJECT, "summary": summary, "reasoning": reason}
        self.timed("Recording a decision", self.client.call, "POST", "/decisions", **body)
        summary, reason = year_data.statement(chance, f"trial {year_data.THINGS[-number]}")
        for text in (
            f"/decide {summary} because {reason}",
            f"/question Who signs off trial {number}?",
            f"Suppliers asked about the {year_data.subject(number)} again",
        ):
            self.settle()
            kind = text.split()[0] if text.startswith("/") else "free text"
            self.timed(f"A turn: {kind}", self.client.turn, self.session, text)
        self.settle()

    def read(self, number: int) -> None:
        question = f"Why that rule for {year_data.subject(number * 7)}?"
        self.timed("Why", self.client.call, "POST", "/why", question=question, project=PROJECT)
        self.timed("Passages", self.passages, number * 7)
        paths = {f"List: {name}": f"/{name}?project={PROJECT}&{PAGE}" for name in LISTS}
        paths |= {f"List: {name}": f"{self.project}/{name}?{PAGE}" for name in PROJECT_LISTS}
        paths["List: waiting"] = f"/waiting?{PAGE}"
        paths["List: the page's copy of the decisions"] = f"{self.project}/decisions?{PAGE}"
        paths |= {what: f"{self.project}/{path}" for what, path in TOTALS.items()}
        paths["Opening a document"] = f"/artifacts/{self.tagged}"
        paths["Opening one with no tags"] = f"/artifacts/{self.untagged}"
        for what, path in paths.items():
            self.reword()
            self.timed(what, self.client.call, "GET", path)

    def reword(self) -> None:
        """A change before each list, so that none is timed on what the one before it worked out."""
        key, version = self.latest["decision_id"], self.latest["version"]
        summary = f"Partners are paid within {version} days"
        self.latest = self.client.call(
            "POST", f"/decisions/{key}/amend", version=version, summary=summary
        )
        self.settle()

    def settle(self) -> None:
        """Background work would be timed with whatever came next."""
        self.client.until("/memory/status", lambda status: not status["pending"], 0.05)


def built(days: int) -> Path:
    inputs = [Path(year_data.__file__), *sorted(MIGRATIONS.glob("*.sql"))]
    digest = hashlib.sha256(b"".join(each.read_bytes() for each in inputs)).hexdigest()
    home = KEPT / f"{days}-{digest[:8]}"
    if not home.exists():
        unfinished = home.with_suffix(".part")
        shutil.rmtree(unfinished, ignore_errors=True)
        year_data.build(unfinished, days)
        unfinished.rename(home)
    return home


def main() -> None:
    with ProcessPoolExecutor() as pool:
        homes = list(pool.map(built, SIZES))
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        Path(scratch).chmod(0o711)  # run as root, Postgres has a user of its own
        subprocess.run(["cp", "-a", *homes, scratch], check=True)
        small, large = teams = [
            Team(running.enter_context(up(Path(scratch, home.name)))) for home in homes
        ]
        for number in range(ROUNDS):
            for step in (Team.write, Team.read):
                for team in teams:
                    step(team, number)
    for what in filter(None, small.times):
        before, after = (statistics.median(team.times[what]) for team in teams)
        detail = f"{after:.1f} ms against {before:.1f} ms"
        report(what, after / before, detail, at_most=TARGETS.get(what, 2))
    report("Seconds for the first search after a start", large.cold, f"against {small.cold:.2f}")
    report("The server's peak memory, MB", large.peak / 1e6, f"against {small.peak / 1e6:.0f}")


if __name__ == "__main__":
    main()
