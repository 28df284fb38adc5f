"""Do the ranking's weights carry over? Fit them without each conversation, and test on that one."""

import math
import struct
from collections.abc import Iterator
from uuid import uuid4

import numpy as np

from benchmarks.measure import report
from benchmarks.recall_data import History, locomo
from whyledger.models.embedders import Embedder, LocalEmbedder
from whyledger.search import ranking
from whyledger.search.corpus import Corpus, Rows

SHIPPED = np.array(list(ranking.WEIGHTS.values()))

# A question's signals, by turn and signal, and each turn's share of its evidence.
Case = tuple[np.ndarray, np.ndarray]


def halfvec(vector: list[float]) -> bytes:
    """As Postgres sends it."""
    return struct.pack(f">HH{len(vector)}e", len(vector), 0, *vector)


def cases(history: History, embedder: Embedder) -> Iterator[Case]:
    corpus, filters = Corpus(), ranking.Filters()
    vectors = embedder.embed([turn.text for turn in history.turns])
    rows = Rows.of(
        (
            *(number, uuid4().bytes, "turn", turn.text, turn.timestamp.timestamp(), turn.speaker),
            *(turn.conversation, number, "", 0, math.inf, None, None, halfvec(vector), None),
        )
        for number, (turn, vector) in enumerate(zip(history.turns, vectors, strict=True))
    )
    corpus.update([rows])
    scope, absent = corpus.alive[: corpus.size], np.zeros(corpus.size)
    for question in history.questions:
        vector = embedder.embed_query(ranking.topic_of(corpus, question.text, filters))
        evidence, _, _ = ranking.gather(corpus, scope, question.text, vector, filters, corpus.size)
        signals = np.stack([evidence.get(name, absent)[1:] for name in ranking.WEIGHTS], axis=1)
        wanted = np.array([turn.external_id in question.evidence for turn in history.turns])
        yield signals, wanted / wanted.sum()


def fit(training: list[Case]) -> np.ndarray:
    """Softmax regression by damped Newton steps, from zero."""
    weights = np.zeros(len(SHIPPED))
    for _ in range(30):
        slope, curve = weights.copy(), np.eye(len(weights))
        for signals, wanted in training:
            odds = np.exp(signals @ weights)
            chance = odds / odds.sum()
            centred = signals - chance @ signals
            slope += (chance - wanted) @ signals
            curve += centred.T @ (centred * chance[:, None])
        step = np.linalg.solve(curve, slope)
        weights -= step / max(1, np.abs(step).max())
    return weights


def recalls(tests: list[Case], weights: np.ndarray) -> list[float]:
    return [100 * wanted[np.argsort(-signals @ weights)[:10]].sum() for signals, wanted in tests]


def main() -> None:
    embedder = LocalEmbedder()
    folds = {history.name: list(cases(history, embedder)) for history in locomo()}
    held_out = []
    for name, tests in folds.items():
        weights = fit([case for other in folds if other != name for case in folds[other]])
        held_out += recalls(tests, weights)
        detail = f"shipped weights: {np.mean(recalls(tests, SHIPPED)):.2f}"
        report(
            f"Recall@10, {name} left out of the fit",
            float(np.mean(held_out[-len(tests) :])),
            detail,
        )
    if held_out:
        report(
            "Recall@10, each conversation left out in turn", float(np.mean(held_out)), at_least=80
        )


if __name__ == "__main__":
    main()
