"""Does the decision in force outrank the one that it replaced, among a project's meetings?"""

import statistics
from collections.abc import Iterable

from benchmarks.measure import report, scratch_database
from benchmarks.recall_data import product_project
from benchmarks.recall_systems import PROJECT, WhyLedger
from whyledger import limits
from whyledger.actions import decisions
from whyledger.answers import why
from whyledger.ledger.decisions import Decision
from whyledger.ledger.project_ledger import Actor
from whyledger.memory.engines import worker
from whyledger.models.embedders import LocalEmbedder
from whyledger.projects import projects
from whyledger.search.index import SearchIndex

USER = "pm-a"


def percent(outcomes: Iterable[object]) -> float:
    return 100 * statistics.mean(map(bool, outcomes))


def main() -> None:
    history, project = product_project()
    with scratch_database() as (db, _):
        product = WhyLedger(db, SearchIndex(db, LocalEmbedder()))
        product.add(USER, history.turns)
        with db.transaction() as tx:
            actor = Actor(projects.find_or_create(tx, USER, PROJECT))
        made: dict[str, Decision] = {}
        replaced: dict[str, list[Decision]] = {}  # by each decision in force, at any remove
        for name, written in project["decisions"].items():
            old = made.get(written.get("replaces"))
            new = decisions.NewDecision(
                summary=written["summary"],
                reasoning=written["reasoning"],
                supersedes=old.decision_id if old else None,
            )
            with db.transaction() as tx:
                made[name] = decisions.record(tx, actor, new)
            if old:
                replaced[name] = [*replaced.pop(written["replaces"], []), old]

        memory = product.memory(USER)
        worker.work(memory.backend)  # or it would be left to chance which decisions have vectors

        def place(query: str, name: str) -> int | None:
            """Where the decision in force comes; None if it is absent or behind one it replaced."""
            older = {old.decision_id for old in replaced[name]}
            for number, item in enumerate(memory.search(query, top_k=limits.TOP_K).items, 1):
                if item.id == made[name].decision_id:
                    return number
                if item.id in older:
                    break
            return None

        quoted = [(old.summary, name) for name in replaced for old in replaced[name]]
        asked = [
            (query, name) for name in replaced for query in project["decisions"][name]["asked"]
        ]
        places = {each: place(*each) for each in quoted + asked}
        report(
            "% with the decision in force found, above what it replaced",
            percent(places.values()),
            f"{len(places)} queries on {len(quoted)} changes",
            at_least=100,
        )
        first = percent(places[each] == 1 for each in quoted)
        report("% with it first of all, asked in the replaced one's words", first, at_least=100)
        report("% with it first of all, asked freely", percent(places[e] == 1 for e in asked))

        def answers(query: str) -> list[str]:
            return [each.ref for each in why.ask(memory.backend, [actor.access], query).decisions]

        right = percent(answers(query)[:1] == [made[name].ref] for query, name in asked)
        report("% with it as the answer to /why, asked freely", right)
        silent = percent(not answers(query) for query in project["unrelated"])
        report("% of unrelated questions for which /why finds nothing", silent)


if __name__ == "__main__":
    main()
