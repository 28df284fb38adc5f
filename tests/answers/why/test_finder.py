"""Finding decisions by meaning."""

import pytest

from tests.support.embedders import WordEmbedder
from whyledger.actions import decisions
from whyledger.answers import why
from whyledger.ledger.project_ledger import Actor
from whyledger.memory.backend import Backend
from whyledger.projects import projects
from whyledger.search.index import SearchIndex
from whyledger.settings import Settings


class Project:
    def __init__(self, db):
        self.embedder = WordEmbedder(size=4096, synonyms={"texting": "sms", "apple": "google"})
        self.backend = Backend(db, SearchIndex(db, self.embedder), Settings(model="none"))
        with db.transaction() as tx:
            self.access = projects.find_or_create(tx, "pm", "Alerts")

    def decide(self, summary, **fields):
        with self.backend.db.transaction() as tx:
            new = decisions.NewDecision(summary=summary, **fields)
            return decisions.record(tx, Actor(self.access), new)

    def ask(self, question):
        return [(x.ref, x.match) for x in why.ask(self.backend, [self.access], question).decisions]


@pytest.fixture
def project(db):
    return Project(db)


def test_a_new_view_is_embedded_once_and_leads_through_every_replacement(project):
    last = project.decide("SMS")
    project.decide("Bill yearly")
    assert project.ask("why not texting?") == [("D-1", "sure")]
    for summary in ("Email", "Pager", "Push"):
        last = project.decide(summary, supersedes=last.decision_id)
    assert project.ask("why not texting?") == [("D-5", "sure")]
    assert project.embedder.embedded.count("SMS") == 1
    assert project.ask("why is the logo green?") == []


def test_a_name_that_the_decision_lacks_makes_it_a_maybe(project):
    project.decide("Google Pay")
    assert project.ask("Why Google Pay?") == [("D-1", "sure")]
    assert project.ask("Why Apple Pay?") == [("D-1", "maybe")]


def test_with_the_embedder_down_words_answer(project):
    project.embedder.down = True
    project.decide("Push", rejected_options=["SMS"])
    assert (project.ask("why not SMS?"), project.ask("texting")) == ([("D-1", "sure")], [])
