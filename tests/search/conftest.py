from datetime import UTC, datetime, timedelta
from itertools import count
from uuid import uuid4

import pytest

from tests.support.embedders import WordEmbedder
from whyledger.db.database import Database
from whyledger.projects import projects
from whyledger.projects.access import granted
from whyledger.search import store
from whyledger.search.index import SearchIndex
from whyledger.search.items import Item, Scope

START = datetime(2025, 3, 3, 10, tzinfo=UTC)


class Searcher:
    """A user of its own in a shared database, and short ways to write and search as them."""

    def __init__(self, db):
        self.db = db
        self.user = f"pm-{uuid4().hex}"
        self.embedder = WordEmbedder(synonyms={"automobile": "car"})
        self.index = SearchIndex(db, self.embedder)
        self.keywords = SearchIndex(db, None)
        self._positions = count()
        self.project_id = self.project()

    def scope(self, project_id=None):
        with self.db.autocommit() as tx:
            return Scope.of(granted(tx, self.user, project_id))

    def day(self, number):
        return START + timedelta(days=number)

    def item(self, text, kind="fact", **fields):
        fields = {
            "item_id": uuid4(),
            "private_to": self.user,
            "project_id": self.project_id,
            "at": START,
        } | fields
        return Item(kind=kind, text=text, **fields)

    def write(self, operation, *arguments):
        with self.db.transaction() as tx:
            operation(tx, *arguments)

    def add(self, text, kind="fact", **fields):
        item = self.item(text, kind, **fields)
        self.write(store.add, [item])
        return item.item_id

    def say(self, *texts, conversation="meeting", **fields):
        return [
            self.add(
                text, "turn", conversation=conversation, position=next(self._positions), **fields
            )
            for text in texts
        ]

    def project(self):
        with self.db.transaction() as tx:
            return projects.create(tx, self.user, uuid4().hex).project_id

    def embed(self):
        while self.index.embed_pending(self.user):
            pass

    def hits(self, query, project_id=None, **options):
        return self.index.search(self.scope(project_id), query, **options).hits

    def ids(self, query, **options):
        return [hit.item_id for hit in self.hits(query, **options)]

    def texts(self, query, **options):
        return [hit.text for hit in self.hits(query, **options)]


@pytest.fixture(scope="session")
def shared_search_db(new_database_url):
    database = Database(new_database_url())
    yield database
    database.close()


@pytest.fixture
def pm(shared_search_db):
    return Searcher(shared_search_db)


@pytest.fixture
def other(shared_search_db):
    return Searcher(shared_search_db)


@pytest.fixture
def alone(db):
    """One in a database of its own."""
    return Searcher(db)
