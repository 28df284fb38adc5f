"""How many real conflicts and dependants are found, how many false ones raised, and how fast."""

import random
import sys
import tomllib
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.measure import medians, report, scratch_database
from whyledger.actions import decisions
from whyledger.actions.decisions import NewDecision
from whyledger.answers import conflicts, dependants
from whyledger.db.database import Database
from whyledger.ledger.decisions import Decision
from whyledger.ledger.project_ledger import Actor
from whyledger.memory.backend import Backend
from whyledger.memory.engines import worker
from whyledger.models.embedders import LocalEmbedder
from whyledger.projects import projects
from whyledger.references import number_in
from whyledger.search.index import SearchIndex
from whyledger.settings import Settings

LARGE = 2_000
Project = dict[str, Any]


def labelled(name: str) -> list[Project]:
    text = Path(__file__).with_name(f"links_{name}.toml").read_text("utf-8")
    return list(tomllib.loads(text)["projects"])


def recorded(db: Database, lines: list[str]) -> tuple[Actor, list[Decision]]:
    with db.transaction() as tx:
        actor, made = Actor(projects.find_or_create(tx, "pm", uuid4().hex)), []
        for line in lines:
            summary, reason, options, *_ = [*line.split(" | "), "", ""]
            rejected = options.split("; ") if options else None
            new = NewDecision(summary=summary, reasoning=reason, rejected_options=rejected)
            made.append(decisions.record(tx, actor, new))
    return actor, made


def tally(counts: Counter[str], found: set[Any], real: set[Any]) -> None:
    counts.update(real=len(real), found=len(found & real), false=len(found - real))


def show(what: str, counts: Counter[str], among: str) -> None:
    detail = f"{counts['found']} of {counts['real']}; {counts['false']} false, {among}"
    report(f"% of {what} found", 100 * counts["found"] / counts["real"], detail)


def score_conflicts(db: Database, backend: Backend | None, every: list[Project]) -> None:
    counts, pairs = Counter[str](), 0
    for project in every:
        actor, made = recorded(db, project["decisions"])
        if backend:
            worker.work(backend)
        with db.autocommit() as tx:
            raised = list(conflicts.in_brief(tx, actor.access))
        found = {(number_in(each.newer.ref), number_in(each.older.ref)) for each in raised}
        tally(counts, found, set(map(tuple, project["conflicts"])))
        pairs += len(made) * (len(made) - 1) // 2
    show(
        f"conflicts, {'with' if backend else 'without'} an embedder,", counts, f"in {pairs:,} pairs"
    )


def score_dependants(db: Database, every: list[Project]) -> None:
    counts = Counter[str]()
    for project in every:
        for change in project["changes"]:
            actor, made = recorded(db, project["decisions"])
            old = made[change["old"] - 1].decision_id
            with db.transaction() as tx:
                if "new" in change:
                    decisions.record(tx, actor, NewDecision(summary=change["new"], supersedes=old))
                else:
                    decisions.retract(tx, actor, old)
                found = {number_in(each.ref) for each in dependants.unanswered(tx, actor.access)}
            tally(counts, found, set(change["dependants"]))
    show("dependants", counts, f"after {sum(len(each['changes']) for each in every)} changes")


def time_large(db: Database) -> None:
    """Each summary is a labelled one with two words of the others, so all are alike in part."""
    lines, chance = [x for each in labelled("tuning") for x in each["decisions"]], random.Random(0)
    words = " ".join(lines).replace("|", "").split()
    varied = [f"{' '.join(chance.sample(words, 2))}: {chance.choice(lines)}" for _ in range(LARGE)]
    actor, made = recorded(db, [lines[0], *varied[1:]])
    with db.transaction() as tx:
        for old in made[:100]:
            new = NewDecision(summary="Use Chargebee", supersedes=old.decision_id)
            last = decisions.record(tx, actor, new)
    with db.autocommit() as tx:
        tx.run("ANALYZE")
        first = made[0].decision_id
        work: dict[str, Callable[[], object]] = {
            "a change's dependants": partial(dependants.of, tx, actor.access, first),
            "those of 100 changes": partial(dependants.unanswered, tx, actor.access),
            "a new decision's conflicts": partial(conflicts.compared, tx, actor.access, last),
            "all conflicts": lambda: list(conflicts.in_brief(tx, actor.access)),
        }
        for what, ms in medians(work, 5, warm_up=1).items():
            report(f"Milliseconds for {what}, of {LARGE:,} decisions", ms)
        shown = len(dependants.of(tx, actor.access, first))
        report("Dependants suggested for one change there", shown, at_most=5)


def main() -> None:
    """`python -m benchmarks.links tuning` scores the other set."""
    every = labelled(sys.argv[1] if sys.argv[1:] else "held_out")
    with scratch_database() as (db, _):
        score_conflicts(db, Backend(db, SearchIndex(db, LocalEmbedder()), Settings()), every)
        score_conflicts(db, None, every)
        score_dependants(db, every)
        time_large(db)


if __name__ == "__main__":
    main()
