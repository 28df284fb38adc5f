"""Search time and recall for one user with 10,000 turns, and for one with 100,000."""

import hashlib
import statistics
import sys
from collections.abc import Sequence

import numpy as np

from benchmarks.measure import report, scratch_database
from benchmarks.recall_data import BUILD, filler, locomo, recall
from benchmarks.recall_systems import WhyLedger
from whyledger.models.embedders import LocalEmbedder, Vector
from whyledger.search.index import SearchIndex

SIZES = {"small": 10_000, "large": 100_000}


class Remembering(LocalEmbedder):
    """Keeps the turns' vectors under build/ between runs. Queries are always embedded afresh."""

    def __init__(self, texts: list[str]) -> None:
        super().__init__()
        digest = hashlib.sha256("\0".join([self.name, *texts]).encode()).hexdigest()[:16]
        file = BUILD / f"embeddings-{digest}.npy"
        if not file.exists():
            print(
                f"Embedding {len(texts):,} turns, once; it takes ten to fifteen minutes.",
                flush=True,
            )
            BUILD.mkdir(exist_ok=True)
            embed = super().embed
            np.save(file, [np.array(embed([text])[0], np.float16) for text in texts])
        self._known = dict(zip(texts, np.load(file), strict=True))

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        return [self._known[text].tolist() for text in texts]


def main() -> None:
    if not (histories := locomo()):
        return
    turns = [turn for history in histories for turn in history.turns]
    turns += filler(histories, SIZES["large"] - len(turns))
    questions = [question for history in histories for question in history.questions]
    embedder = Remembering([turn.text for turn in turns])
    with scratch_database() as (db, _):
        product = WhyLedger(db, SearchIndex(db, embedder))
        exact = WhyLedger(db, SearchIndex(db, embedder, shortlist=sys.maxsize))
        for user, size in SIZES.items():
            product.add(user, turns[:size])
        for user, size in SIZES.items():
            _, seconds = product.search(user, questions[0].text)
            report(f"Seconds for a process's first search of {size:,} turns", seconds)
        answers: dict[str, list[tuple[list[str], float]]] = {user: [] for user in SIZES}
        for question in questions:
            for user in SIZES:
                answers[user].append(product.search(user, question.text))
        small, large = (1000 * statistics.median(s for _, s in answers[user]) for user in SIZES)
        detail = f"{large:.1f} ms / {small:.1f} ms"
        report("Median search time, 100,000 turns / 10,000", large / small, detail, at_most=3)
        for user, size in SIZES.items():
            found = [labels for labels, _ in answers[user]]
            truth = [exact.search(user, question.text)[0] for question in questions]
            ours, best = (recall(zip(questions, each, strict=True)) for each in (found, truth))
            same = statistics.mean(len({*a} & {*b}) for a, b in zip(found, truth, strict=True))
            detail = f"{ours:.1f} against {best:.1f}; {same:.1f} of the ten hits are the same"
            what = f"Recall@10 lost to an exact search, {size:,} turns"
            report(what, best - ours, detail, at_most=2)


if __name__ == "__main__":
    main()
