"""A user's project with its memory, driven without HTTP, and a model that plays the engines."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from psycopg import sql

from tests.support.actors import in_session
from tests.support.scripted_model import shaped
from whyledger.actions import artifacts, decisions, erasure
from whyledger.actions import sessions as session_actions
from whyledger.answers import proposals
from whyledger.db.paging import Window
from whyledger.ledger import queue, sessions
from whyledger.ledger.parts import phrase
from whyledger.memory.recall import block
from whyledger.memory.system import MemorySystem
from whyledger.models.prompt_text import unquoted
from whyledger.projects.access import granted
from whyledger.sources.new_turns import NewTurn


def on(day, month=3, hour=10):
    return datetime(2025, month, day, hour, tzinfo=UTC)


class Project:
    def __init__(self, backend, user_id=None, name="Checkout"):
        self.backend, self.db, self.name = backend, backend.db, name
        self.user_id = user_id or f"pm-{uuid4().hex[:8]}"
        self.memory = MemorySystem.of_project(backend, self.user_id, name, conversation="standup")
        self.session = self.open_session()

    def do(self, action, *args, **options):
        with self.db.transaction() as tx:
            return action(tx, self.user_id, *args, **options)

    def act(self, action, *args, session=None, turn_id=None):
        with self.db.transaction() as tx:
            session_id = (session or self.session).session_id
            return action(tx, in_session(tx, self.user_id, session_id, turn_id), *args)

    def open_session(self):
        opened = self.do(session_actions.open_session, project=self.name)
        return self.do(sessions.get, opened.session_id)

    def decide(self, summary, reasoning=None, *, session=None, turn_id=None, **fields):
        new = decisions.NewDecision(summary=summary, reasoning=reasoning, **fields)
        return self.act(decisions.record, new, session=session, turn_id=turn_id)

    def say(self, text, reply="Noted.", during=lambda turn_id: None):
        """A whole turn, with this in the orchestrator's place."""
        turn_id = self.do(session_actions.send_text, self.session.session_id, text)
        lease = self.do(queue.acquire, self.session.session_id)
        with self.db.transaction() as tx:
            queue.claim_next(tx, lease)
        during(turn_id)
        with self.db.transaction() as tx:
            queue.store_reply(tx, lease, turn_id, phrase("{}", reply))
            queue.finish(tx, lease, turn_id)
            queue.claim_next(tx, lease)
        return turn_id

    def document(self, content, title="Checkout PRD"):
        new = artifacts.NewArtifact(
            artifact_type="prd", title=title, publish_target="none", content=content
        )
        return self.act(artifacts.create, new)

    def hear(self, *texts, at=None, speaker="Engineer"):
        """Import turns, each with its own text as the external id."""
        turns = [
            NewTurn(
                external_id=text[:200],
                conversation="standup",
                speaker=speaker,
                text=text,
                timestamp=at or on(4),
            )
            for text in texts
        ]
        return self.memory.import_turns(turns)

    def proposals(self):
        with self.db.autocommit() as tx:
            return proposals.list_in(tx, granted(tx, self.user_id), Window()).items

    def erase(self, session=None):
        self.do(erasure.erase_session, (session or self.session).session_id, confirm=True)

    def find(self, query, *tiers, **options):
        return [item.text for item in self.memory.search(query, tiers, **options).items]

    def all(self, tier, **options):
        return self.memory.listed([tier], Window(), **options).items[::-1]

    def texts(self, tier, **options):
        return sorted(item.text for item in self.all(tier, **options))


def context_block(memory, query):
    found = memory.context(query)
    return block.render(found.items, found.missing, memory.backend.tuning.block_chars)


def tables_holding(db, text):
    """Where a dump would show the text. On the shared stack, use a word that no other file has."""
    with db.autocommit() as tx:
        tables = tx.values("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        query = sql.SQL("SELECT true FROM {} t WHERE t::text ILIKE %s LIMIT 1")
        return [
            table
            for table in tables
            if tx.value(query.format(sql.Identifier(table)), (f"%{text}%",))
        ]


def elements(request, tag):
    """The texts of a prompt's elements, by their `n` or `label`."""
    found = re.findall(rf'<{tag} (?:n|label)="(\w+)"[^>]*>(.*?)</{tag}>', request.prompt, re.DOTALL)
    return {key: unquoted(text) for key, text in found}


@dataclass
class Engines:
    """A script. `facts` and `decisions` map words in a turn to what the model makes of them.

    A fact's `corrects` and `repeats` give words of the known fact that is meant.
    """

    facts: dict = field(default_factory=dict)
    decisions: dict = field(default_factory=dict)
    relations: list = field(default_factory=list)
    lessons: list | None = None
    conflicts: list = field(default_factory=list)

    def __call__(self, request):
        return shaped(**getattr(self, f"_{request.shape.lower()}")(request))

    def _extraction(self, request):
        known, facts, candidate = elements(request, "fact"), [], []
        for n, turn in elements(request, "turn").items():
            for words in filter(turn.__contains__, self.facts):
                fact = {"text": turn, "certainty": 1, "impact": 0.9, "quote": words, "turn": int(n)}
                fact |= self.facts[words]
                for link in {"corrects", "repeats"} & set(fact):
                    meant = (label for label, text in known.items() if fact[link] in text)
                    fact[link] = next(meant, fact[link])
                facts.append(fact)
            candidate += [each | {"turn": int(n)} for each in self._spotted(turn)]
        return {"facts": facts, "decisions": candidate}

    def _proposed(self, request):
        return {"decisions": self._spotted(request.prompt)}

    def _spotted(self, text):
        return [
            {"summary": words, "quote": words} | fields
            for words, fields in self.decisions.items()
            if words in text
        ]

    def _episode(self, request):
        facts = elements(request, "fact")
        relations = [
            {"subject": subject, "predicate": predicate, "object": to, "fact": int(n)}
            for subject, predicate, to in self.relations
            for n, text in facts.items()
            if subject in text
        ]
        return {"summary": "In short: " + " ".join(facts.values()), "relations": relations}

    def _lessons(self, request):
        episodes = elements(request, "episode")
        each = [
            {"type": "insight", "text": f"Lesson. {text}", "episodes": [int(n)]}
            for n, text in episodes.items()
        ]
        return {"knowledge": each if self.lessons is None else self.lessons}

    def _answer(self, request):
        answer = "They say: " + " ".join(elements(request, "item").values())
        return {"answer": answer, "conflicts": self.conflicts}
