"""Does `POST /api/why` give the right decision, and only then with confidence?"""

import itertools
import json
import os
import random
import statistics
import tomllib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.measure import medians, report
from benchmarks.running import Client, up
from whyledger.db.database import Database
from whyledger.local.postgres import Postgres
from whyledger.memory.backend import Backend
from whyledger.memory.system import MemorySystem
from whyledger.settings import Settings

Project = dict[str, Any]
Answers = list[tuple[str, str]]
"""Each decision's summary, and its `match`."""

USER = "pm"
OWN_SETS = Path(__file__).with_name("why_questions")

# For the decisions that fill a large project.
PARTS = """dashboard audit-log search-page importer settings-page admin-console changelog sitemap
    help-centre status-page style-guide build-pipeline staging-server sales-demo press-kit
    data-warehouse design-system test-suite feature-gate error-tracker roadmap wiki glossary
    partner-programme on-call-rota"""
RULES = [
    *("is owned by the {} team", "is reviewed by the {} team each quarter", "moves to the {} repo"),
    *("follows the {} naming scheme", "is rebuilt after the {} migration", "is kept in {} only"),
    *("needs sign-off from the {} lead", "shares its budget with {}"),
]
TEAMS = "platform growth legal design finance security mobile data support marketing"
REASONS = ["they asked for it", "it was slow to change", "nobody else had time", "an audit said so"]


@dataclass(frozen=True)
class Outcome:
    wanted: str | None
    answers: Answers

    @property
    def place(self) -> int | None:
        found = [summary for summary, _ in self.answers]
        return found.index(self.wanted) if self.wanted in found else None


def percent(outcomes: Iterable[object]) -> float:
    return 100 * statistics.mean([bool(each) for each in outcomes] or [0])


def record(client: Client, name: str, decisions: Iterable[Project]) -> None:
    for each in decisions:
        fields = {key: value for key, value in each.items() if key != "questions"}
        client.call("POST", "/decisions", project=name, **fields)


def settle(client: Client) -> None:
    client.until("/memory/status", lambda status: not status["pending"], 0.2)


def by_route(client: Client, name: str, question: str) -> Answers:
    found = client.call("POST", "/why", project=name, question=question)["decisions"]
    return [(each["summary"], each["match"]) for each in found]


def by_memory_search(backend: Backend, name: str, question: str) -> Answers:
    """The baseline: one text for each decision, and the first hit given as the answer."""
    found = MemorySystem.of_project(backend, USER, name).decisions_about(question, 3)
    return [(each.summary, "maybe" if at else "sure") for at, each in enumerate(found)]


def outcomes(projects: Sequence[Project], ask: Callable[[str, str], Answers]) -> list[Outcome]:
    return [
        Outcome(wanted, ask(project["project"], question))
        for project in projects
        for wanted, question in [
            *((x["summary"], asked) for x in project["decisions"] for asked in x["questions"]),
            *((None, asked) for asked in project["unrelated"]),
        ]
    ]


def figures(found: Sequence[Outcome]) -> list[tuple[float, str]]:
    asked = [each for each in found if each.wanted]
    sure = [each for each in found if each.answers and each.answers[0][1] == "sure"]
    counted = [
        [each.place == 0 for each in asked],
        [each.place is not None for each in asked],
        [each.place != 0 for each in sure],
        [not each.answers for each in found if not each.wanted],
    ]
    return [(percent(each), f"{sum(each)} of {len(each)}") for each in counted]


def compare(title: str, ours: Sequence[Outcome], baseline: Sequence[Outcome], aim: bool) -> None:
    print(title)
    targets: dict[str, dict[str, float]] = {
        "right reason first": {"at_least": 80},
        "right reason among three": {"at_least": 92},
        "of sure answers wrong": {"at_most": 5},
        "of unrelated questions get nothing": {"at_least": 66},
    }
    for what, (value, count), (_, before) in zip(
        targets, figures(ours), figures(baseline), strict=True
    ):
        target = targets[what] if aim else {}
        report(f"  % {what}", value, f"{count}; baseline {before}", **target)


def small(projects: Sequence[Project]) -> list[Project]:
    """Each project, cut into projects of three decisions."""
    return [
        each | {"project": f"{each['project']} {at}", "decisions": each["decisions"][at : at + 3]}
        for each in projects
        for at in range(0, len(each["decisions"]) - 2, 3)
    ]


def filler(count: int) -> list[Project]:
    every = list(itertools.product(PARTS.split(), RULES, TEAMS.split()))
    chance = random.Random(0)
    return [
        {
            "summary": f"The {part.replace('-', ' ')} {rule.format(team)}",
            "reasoning": chance.choice(REASONS),
            "rejected_options": [f"The {chance.choice(TEAMS.split())} team"],
        }
        for part, rule, team in chance.sample(every, count)
    ]


def large(projects: Sequence[Project], size: int) -> Project:
    """The projects' decisions together, among others."""
    own = [each for project in projects for each in project["decisions"]]
    others: list[Project] = [each | {"questions": []} for each in filler(size - len(own))]
    unrelated = [each for project in projects for each in project["unrelated"]]
    return {"project": f"{size} decisions", "decisions": own + others, "unrelated": unrelated}


def sets() -> dict[str, list[Project]]:
    found = {
        name: tomllib.loads((OWN_SETS / f"{file}.toml").read_text("utf-8"))["projects"]
        for name, file in (
            ("Tuning set", "tuning"),
            ("Second tuning set", "second"),
            ("Held-out set", "held_out"),
        )
    }
    if folder := os.environ.get("WHYLEDGER_TEST_DATA"):
        outside = (Path(folder) / "why-questions.json").read_text("utf-8")
        found["why-questions.json"] = json.loads(outside)
    held_out = found["Held-out set"]
    found["Held-out set, in projects of 3"] = small(held_out)
    for size in (200, 2_000):
        found[f"Held-out set, in one project of {size:,}"] = [large(held_out, size)]
    return found


def growth(client: Client, projects: Sequence[Project]) -> None:
    asked = [
        question for x in projects for each in x["decisions"] for question in each["questions"]
    ]
    queues = {size: itertools.cycle(asked) for size in (200, 2_000)}

    def ask(size: int) -> None:
        by_route(client, f"{size} decisions", next(queues[size]))

    ms = medians({str(size): partial(ask, size) for size in queues}, len(asked))
    detail = f"{ms['2000']:.1f} ms against {ms['200']:.1f} ms"
    report("A question at 2,000 decisions / at 200", ms["2000"] / ms["200"], detail, at_most=2)


def main() -> None:
    every = sets()
    with up() as server:
        client, postgres = server.client(USER), Postgres(server.home)
        with postgres.running(), closing(Database(postgres.url())) as db:
            backend = Backend.open(db, Settings(model="none"))
            for title, projects in every.items():
                for project in projects:
                    record(client, project["project"], project["decisions"])
                settle(client)
                ours = outcomes(projects, partial(by_route, client))
                baseline = outcomes(projects, partial(by_memory_search, backend))
                compare(title, ours, baseline, aim=title.endswith(".json"))
        growth(client, every["Held-out set"])


if __name__ == "__main__":
    main()
