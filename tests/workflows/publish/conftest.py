import pytest

from tests.support.publishing import Publisher
from tests.support.sandbox import Sandbox
from whyledger.workflows import publish_sender


@pytest.fixture(scope="session")
def atlassian():
    with Sandbox().running() as running:
        yield running


@pytest.fixture
def sandbox(atlassian, monkeypatch):
    """An empty site with no search lag, and a workflow that does not pause between tries."""
    monkeypatch.setattr(publish_sender, "PAUSES", (0, 0))
    atlassian.empty()
    atlassian.behave(search_lag_seconds=0)
    return atlassian


@pytest.fixture(scope="session")
def site_stack(new_stack, atlassian):
    credentials = {"atlassian_email": "pm@example.com", "atlassian_token": "secret"}
    with new_stack(atlassian_site=atlassian.url, **credentials) as running:
        yield running


@pytest.fixture
def pm(site_stack, sandbox):
    user = Publisher(site_stack)
    yield user
    user.http.close()
