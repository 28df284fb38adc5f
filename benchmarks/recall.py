"""Recall and search time, beside Postgres's text search and mem0."""

import statistics

from benchmarks.measure import report, scratch_database
from benchmarks.recall_data import History, Question, locomo, product_project, recall
from benchmarks.recall_systems import Mem0, PostgresText, WhyLedger, mem0
from whyledger.models.embedders import LocalEmbedder
from whyledger.search.index import SearchIndex

Systems = dict[str, WhyLedger | PostgresText | Mem0]


def compare(title: str, histories: list[History], systems: Systems, target: float | None) -> None:
    answers: dict[str, list[tuple[Question, list[str]]]] = {name: [] for name in systems}
    times: dict[str, list[float]] = {name: [] for name in systems}
    for history in histories:
        for system in systems.values():
            system.add(history.name, history.turns)
        for question in history.questions:
            for name, system in systems.items():
                labels, seconds = system.search(history.name, question.text)
                answers[name].append((question, labels))
                times[name].append(seconds * 1000)
    print(f"\n{title}: {len(times['mem0'])} questions")
    median = {name: statistics.median(each) for name, each in times.items()}
    for name, answered in answers.items():
        several = recall(each for each in answered if len(each[0].evidence) > 1)
        detail = f"{several:.1f} with several pieces of evidence; median {median[name]:.1f} ms"
        wanted = target if name == "WhyLedger" else None
        report(f"Recall@10, {name}", recall(answered), detail, at_least=wanted)
    report(
        "Median search time, WhyLedger / mem0",
        median["WhyLedger"] / median["mem0"],
        at_most=0.5 if target else 1,
    )


def main() -> None:
    with scratch_database() as (db, _), mem0() as peer:
        systems: Systems = {
            "WhyLedger": WhyLedger(db, SearchIndex(db, LocalEmbedder())),
            "WhyLedger with no embedder": WhyLedger(db, SearchIndex(db, None)),
            "mem0": peer,
            "Postgres text search, any word": PostgresText(db, "|"),
            "Postgres text search, all words": PostgresText(db, "&"),
        }
        if histories := locomo():
            compare("LoCoMo", histories, systems, 83)
        compare("Product project (model-labelled)", [product_project()[0]], systems, None)


if __name__ == "__main__":
    main()
