import ast
import gc
import os
import threading
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

import psycopg
import pytest
from hypothesis import HealthCheck, settings

from whyledger.db.database import Database
from whyledger.db.migrate import migrate
from whyledger.local.postgres import Postgres

# No test may find a real account, a real model or the developer's own data.
for name in list(os.environ):
    ours = name.startswith(("WHYLEDGER_", "OPENAI_", "ANTHROPIC_", "AWS_"))
    if ours and not name.startswith(("WHYLEDGER_TEST_", "AWS_CA_BUNDLE")):
        del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_DEFAULT_REGION="us-east-1",
    CDK_DISABLE_CLI_TELEMETRY="true",
    HF_HUB_DISABLE_TELEMETRY="1",
    ORT_DISABLE_TELEMETRY="1",
)

# With all the libraries loaded, collecting garbage as often as Python does by default is slow.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def parse_undisturbed(*args, _parse=ast.parse, _lock=threading.RLock(), **kwargs):  # noqa: B008
    """Python 3.11 shares one depth counter between threads while it builds a tree.

    A garbage collection in the middle lets a server thread in, which parses too when it formats
    a traceback, and Hypothesis or pytest then fails with a SystemError.
    """
    with _lock:
        collecting = gc.isenabled()
        gc.disable()
        try:
            return _parse(*args, **kwargs)
        finally:
            if collecting:
                gc.enable()


ast.parse = parse_undisturbed


LONG = ("aws", "faults", "end_to_end", "web", "stored", "evaluation", "workflows", "api")


def pytest_collection_modifyitems(config, items):
    """The long files go first, so that no worker is left alone with one at the end."""

    def rank(item):
        folder = item.path.relative_to(config.rootpath).parts[1]
        return LONG.index(folder) if folder in LONG else len(LONG)

    items.sort(key=rank)


@pytest.fixture(scope="session")
def test_data():
    """The folder of outside test sets."""
    folder = os.environ.get("WHYLEDGER_TEST_DATA")
    if not folder:
        pytest.skip("WHYLEDGER_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """A cluster with the migrated database `template`."""
    cluster = Postgres(tmp_path_factory.mktemp("postgres"), "fsync=off", "max_connections=300")
    with cluster.running():
        with psycopg.connect(cluster.url(), autocommit=True) as admin:
            admin.execute("CREATE DATABASE template")
        template = Database(cluster.url("template"))
        migrate(template)
        template.close()
        yield cluster


@pytest.fixture(scope="session")
def new_database_url(postgres):
    """Makes a database of its own for each call: migrated, or with `template0` empty."""

    def create(template="template"):
        name = f"test_{uuid4().hex}"
        with psycopg.connect(postgres.url(), autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        return postgres.url(name)

    return create


@pytest.fixture
def database_url(new_database_url):
    return new_database_url()


@pytest.fixture
def db(database_url):
    database = Database(database_url)
    yield database
    database.close()


@pytest.fixture(scope="session")
def new_stack(tmp_path_factory, new_database_url):
    """`with new_stack(model=...) as stack` runs the product on a database of its own."""
    from tests.support.stack import running_stack

    def start(**settings):
        return running_stack(tmp_path_factory.mktemp("home"), new_database_url(), **settings)

    return start


@pytest.fixture(scope="session")
def shared_stack(new_stack):
    """A running product, and what its sandbox holds."""
    from whyledger.local.sandbox.site import Site

    with ExitStack() as stack:
        with patch.object(Site, "save", autospec=True, side_effect=Site.save) as save:
            running = stack.enter_context(new_stack())
        yield running, save.call_args.args[0]


@pytest.fixture(scope="module")
def stack(shared_stack):
    """The product with no model and no embedder, shared by the tests.

    A page's title is unique in its space, and which files share a process differs from run to run,
    so each file starts with no pages.
    """
    running, site = shared_stack
    site.content.pages = {}
    return running


@pytest.fixture
def pm(stack):
    """A new user of the shared stack."""
    user = stack.pm()
    with user.http:
        yield user
