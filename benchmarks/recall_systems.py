"""The systems that are compared. Each answers with turns' labels and the seconds it took."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.recall_data import BUILD, Turn
from whyledger import limits
from whyledger.db.database import Database
from whyledger.memory.backend import Backend
from whyledger.memory.system import MemorySystem
from whyledger.models.embedders import LocalEmbedder
from whyledger.projects import projects
from whyledger.search.index import SearchIndex
from whyledger.settings import Settings
from whyledger.sources import passages
from whyledger.sources.new_turns import NewTurn

Answer = tuple[list[str], float]

PROJECT = "Benchmark"


class WhyLedger:
    """The product's own import and search, over every tier, with no language model."""

    def __init__(self, db: Database, index: SearchIndex) -> None:
        self._backend = Backend(db, index, Settings(model="none"))
        self._memories: dict[str, MemorySystem] = {}

    def memory(self, user: str) -> MemorySystem:
        if user not in self._memories:
            self._memories[user] = MemorySystem.of_project(self._backend, user, PROJECT)
        return self._memories[user]

    def add(self, user: str, turns: list[Turn]) -> None:
        for start in range(0, len(turns), limits.IMPORT_TURNS):
            batch = turns[start : start + limits.IMPORT_TURNS]
            self.memory(user).import_turns([NewTurn(**vars(turn)) for turn in batch])
            while self._backend.index.embed_pending(user, limit=len(batch)):
                pass

    def search(self, user: str, query: str) -> Answer:
        memory = self.memory(user)
        start = time.perf_counter()
        found = memory.search(query, top_k=10)
        seconds = time.perf_counter() - start
        if found.missing:
            raise RuntimeError(f"The search lacked {found.missing}, so it measures nothing.")
        return [item.external_id or item.ref or "" for item in found.items], seconds

    def turns(self, user: str, query: str) -> list[str]:
        found = self.memory(user).search(query, ["L1"], limits.TOP_K)
        return [item.external_id or "" for item in found.items]

    def passages(self, user: str, query: str) -> list[str]:
        """The labels of their turns, found as `POST /api/memory/passages` finds them."""
        with self._backend.db.autocommit() as tx:
            accesses = projects.selected(tx, user, PROJECT)
        found = passages.find(self._backend.index, self._backend.db, accesses, query)
        return [turn.external_id for passage in found for turn in passage.turns]


class PostgresText:
    """Postgres's text search, with the query's words joined by `operator`."""

    def __init__(self, db: Database, operator: str) -> None:
        self._db, self._operator = db, operator
        self._table = "all_words" if operator == "&" else "any_word"
        with db.autocommit() as tx:
            tx.run(f"CREATE TABLE {self._table} (owner text, label text, words tsvector)")
            tx.run(f"CREATE INDEX ON {self._table} USING gin (words) WITH (fastupdate = off)")

    def add(self, user: str, turns: list[Turn]) -> None:
        with self._db.autocommit() as tx:
            tx.connection.cursor().executemany(
                f"INSERT INTO {self._table} VALUES (%s, %s, to_tsvector('english', %s))",
                [(user, turn.external_id, f"{turn.speaker}: {turn.text}") for turn in turns],
            )

    def search(self, user: str, query: str) -> Answer:
        start = time.perf_counter()
        with self._db.autocommit() as tx:
            labels = tx.values(
                f"""SELECT label FROM {self._table},
                        CAST(replace(plainto_tsquery('english', %s)::text, '&', %s) AS tsquery) q
                    WHERE owner = %s AND words @@ q
                    ORDER BY ts_rank(words, q) DESC LIMIT 10""",
                (query, self._operator, user),
            )
        return labels, time.perf_counter() - start


class Mem0:
    """Speaks to `recall_mem0.py`, which times itself, so the pipe is not counted."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process

    def add(self, user: str, turns: list[Turn]) -> None:
        self._ask(user=user, turns={t.external_id: f"{t.speaker}: {t.text}" for t in turns})

    def search(self, user: str, query: str) -> Answer:
        answer = self._ask(user=user, query=query)
        return answer["labels"], answer["seconds"]

    def _ask(self, **request: object) -> Any:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        if not (line := self._process.stdout and self._process.stdout.readline()):
            raise RuntimeError(f"mem0 stopped; {BUILD / 'mem0.log'} says why.")
        return json.loads(line)


@contextmanager
def mem0() -> Iterator[Mem0]:
    """mem0 with our embedding model, in a virtual environment under build/."""
    home = BUILD / "mem0"
    python, complete = home / "bin" / "python", home / ".complete"
    if not complete.exists():
        packages = ["mem0ai==2.2.1", f"fastembed=={version('fastembed')}", "scikit-learn"]
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        complete.touch()
    script = Path(__file__).with_name("recall_mem0.py")
    with tempfile.TemporaryDirectory() as scratch, (BUILD / "mem0.log").open("w") as log:
        env = {"MEM0_TELEMETRY": "False", "MEM0_DIR": scratch, "ORT_DISABLE_TELEMETRY": "1"}
        env |= {"HF_HUB_DISABLE_TELEMETRY": "1", "FASTEMBED_CACHE_PATH": str(home / "models")}
        with subprocess.Popen(
            [python, "-P", script, scratch, LocalEmbedder.REPOSITORY, LocalEmbedder.WEIGHTS],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | env,
            text=True,
        ) as process:
            yield Mem0(process)
