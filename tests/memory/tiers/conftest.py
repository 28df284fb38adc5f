import psycopg
import pytest

from tests.support.embedders import WordEmbedder
from tests.support.memory import Engines, Project
from tests.support.scripted_model import ScriptedModel
from whyledger.memory.backend import Backend
from whyledger.search.index import SearchIndex
from whyledger.settings import Settings


@pytest.fixture(scope="package")
def shared_database_url(new_database_url):
    return new_database_url()


@pytest.fixture
def database_url(shared_database_url):
    """Emptying one database is much quicker than making one for each test."""
    tables = "sessions proposals decisions projects search_items memory_breakers outbox"
    with psycopg.connect(shared_database_url) as connection:
        for table in tables.split():
            connection.execute(f"DELETE FROM {table}")
    return shared_database_url


@pytest.fixture
def embedder():
    return WordEmbedder(size=2048, synonyms={"invoices": "billing", "vendor": "provider"})


@pytest.fixture
def project(db, embedder):
    """With no model."""
    return Project(Backend(db, SearchIndex(db, embedder), Settings()))


@pytest.fixture
def engines():
    return Engines()


@pytest.fixture
def model(engines):
    with ScriptedModel(engines) as running:
        yield running


@pytest.fixture
def smart(db, embedder, model):
    """A project whose engines have a model."""
    return Project(Backend(db, SearchIndex(db, embedder), model.settings()))
