"""How much of a question's evidence the passages hold, beside single turns and plain windows."""

import json
import math
import os
import re
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks.measure import report, scratch_database
from benchmarks.recall_data import History, Question, Turn
from benchmarks.recall_systems import WhyLedger
from whyledger import limits
from whyledger.models.embedders import Embedder, LocalEmbedder
from whyledger.search import words
from whyledger.search.index import SearchIndex

BUDGET = limits.PASSAGE_CHARS
MEETINGS = 4
WINDOW_CHARS = 1_000


def qmsum() -> list[History]:
    """QMSum's product meetings (Zhong and others, 2021), four to a project and a week apart."""
    folder = os.environ.get("WHYLEDGER_TEST_DATA")
    if not folder:
        print("QMSum skipped: set WHYLEDGER_TEST_DATA to a folder with qmsum*.jsonl")
        return []
    files = sorted(Path(folder).glob("qmsum*.jsonl"))
    lines = [line for file in files for line in file.read_bytes().splitlines()]
    histories: list[History] = []
    for number, meeting in enumerate(map(json.loads, lines)):
        if number % MEETINGS == 0:
            histories.append(History(f"project-{len(histories)}", [], []))
        at = datetime(2025, 1, 6, 10, tzinfo=UTC) + timedelta(weeks=number % MEETINGS)
        turns = {}
        for place, turn in enumerate(meeting["meeting_transcripts"]):
            text = " ".join(re.sub(r"\{\w+\}", "", turn["content"]).split())
            if len(text) > 1:
                turns[place] = Turn(f"{number}/{place}", f"m{number}", turn["speaker"], text, at)
        histories[-1].turns.extend(turns.values())
        for asked in meeting["specific_query_list"]:
            spans = [
                range(int(first), int(last) + 1) for first, last in asked["relevant_text_span"]
            ]
            evidence = (turns[at].external_id for span in spans for at in span if at in turns)
            histories[-1].questions.append(Question(asked["query"], frozenset(evidence)))
    return histories


def evidence_found(chars: dict[str, int], question: Question, labels: Iterable[str]) -> float:
    """The percentage of the evidence, or of a budget's worth, that the first characters hold."""
    room, found = BUDGET, 0
    for label in dict.fromkeys(labels):
        taken = min(chars[label], room)
        room, found = room - taken, found + taken * (label in question.evidence)
    return 100 * found / min(BUDGET, sum(chars[label] for label in question.evidence))


class Windows:
    """The usual way: half-overlapping windows, by BM25 and embeddings, with their neighbours."""

    def __init__(self, turns: list[Turn], embedder: Embedder) -> None:
        self._embedder = embedder
        self._windows: list[list[Turn]] = []
        for _, meeting in groupby(turns, lambda turn: turn.conversation):
            said = list(meeting)
            halves = np.cumsum([len(turn.text) for turn in said]) // (WINDOW_CHARS // 2)
            for half in np.unique(halves):
                self._windows.append([said[at] for at in np.flatnonzero((halves - half) // 2 == 0)])
        texts = ["\n".join(f"{t.speaker}: {t.text}" for t in window) for window in self._windows]
        self._vectors = np.array(embedder.embed(texts))
        self._terms = [Counter(words.terms(text)) for text in texts]

    def search(self, query: str) -> list[str]:
        lengths = np.array([each.total() for each in self._terms])
        bm25 = np.zeros(len(lengths))
        for term in words.key_terms(query):
            uses = np.array([each[term] for each in self._terms])
            holders = np.count_nonzero(uses)
            rarity = math.log(1 + (len(uses) - holders + 0.5) / (holders + 0.5))
            bm25 += rarity * uses / (uses + 1.2 * (0.25 + 0.75 * lengths / lengths.mean()))
        cosines = self._vectors @ self._embedder.embed_query(query)
        own = np.sum([(each - each.mean()) / (each.std() or 1) for each in (bm25, cosines)], axis=0)
        scores = np.convolve(own, [0.25, 0.5, 1, 0.5, 0.25], "same")
        return [turn.external_id for at in np.argsort(-scores) for turn in self._windows[at]]


def main() -> None:
    embedder = LocalEmbedder()
    scores: dict[str, list[list[float]]] = {}
    times: dict[str, list[float]] = {}
    with scratch_database() as (db, _):
        product = WhyLedger(db, SearchIndex(db, embedder))
        by_words = WhyLedger(db, SearchIndex(db, None))
        for number, history in enumerate(qmsum()):
            user = history.name
            product.add(user, history.turns)
            chars = {turn.external_id: len(turn.text) for turn in history.turns}
            systems: dict[str, Callable[[str], list[str]]] = {
                "passages": partial(product.passages, user),
                "passages with no embedder": partial(by_words.passages, user),
                "plain windows": Windows(history.turns, embedder).search,
                "the best 50 single turns": partial(product.turns, user),
            }
            for question in history.questions:
                for name, search in systems.items():
                    start = time.perf_counter()
                    labels = search(question.text)
                    times.setdefault(name, []).append(1000 * (time.perf_counter() - start))
                    halves = scores.setdefault(name, [[], []])
                    halves[number % 2].append(evidence_found(chars, question, labels))
    for name, (tuned_on, held_out) in scores.items():
        detail = (
            f"{statistics.mean(tuned_on):.1f} on {len(tuned_on)} questions tuned on, "
            f"{statistics.mean(held_out):.1f} on {len(held_out)} held out; "
            f"median {statistics.median(times[name]):.1f} ms"
        )
        what, target = f"Evidence in {BUDGET:,} characters, {name}", {"passages": 55}.get(name)
        report(what, statistics.mean(tuned_on + held_out), detail, at_least=target)


if __name__ == "__main__":
    main()
