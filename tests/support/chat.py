"""A PM's chat with the orchestrator, with no HTTP between them."""

from whyledger.actions import sessions as session_actions
from whyledger.agents.orchestrator.queue_worker import work_through
from whyledger.answers import session_views
from whyledger.context import records
from whyledger.delegation.client import Children, over_http
from whyledger.ledger import decisions, events, journal, sessions, turns
from whyledger.memory.backend import Backend
from whyledger.projects.access import access_to
from whyledger.search.index import SearchIndex
from whyledger.services import Services


def services_for(db, settings, send=None):
    """With keyword search only, and children reached through `send`."""
    memory = Backend(db, SearchIndex(db, None), settings)
    return Services(settings, db, Children(send or over_http({}, "")), memory)


class Chat:
    def __init__(self, services, user_id="pm-a", project="Checkout"):
        self.services, self.db, self.user_id = services, services.db, user_id
        with self.db.transaction() as tx:
            opened = session_actions.open_session(tx, user_id, project=project)
        self.session_id, self.project_id = opened.session_id, opened.project_id

    def send(self, text):
        """Queue a message and return its turn's id."""
        with self.db.transaction() as tx:
            return session_actions.send_text(tx, self.user_id, self.session_id, text)

    def work(self):
        work_through(self.services, self.user_id, self.session_id)

    def turn(self, turn_id):
        with self.db.autocommit() as tx:
            return turns.get(tx, sessions.get(tx, self.user_id, self.session_id), turn_id)

    def say(self, text):
        turn_id = self.send(text)
        self.work()
        return self.turn(turn_id)

    def pick(self, turn, label):
        """Pick the one option of `turn` whose label starts with `label`."""
        (option,) = [each for each in turn.options if each.label.startswith(label)]
        with self.db.transaction() as tx:
            turn_id = session_actions.send_option(
                tx, self.user_id, self.session_id, option.option_id
            )
        self.work()
        return self.turn(turn_id)

    def session(self):
        with self.db.autocommit() as tx:
            return sessions.get(tx, self.user_id, self.session_id)

    def context(self):
        with self.db.transaction() as tx:
            return session_views.view(tx, self.user_id, self.session_id).context

    def in_force(self):
        with self.db.autocommit() as tx:
            return decisions.in_force(tx, access_to(tx, self.user_id, self.project_id))

    def entries(self, entry_type):
        with self.db.autocommit() as tx:
            session = sessions.get(tx, self.user_id, self.session_id)
            return journal.query(tx, session, types=[entry_type], since_sequence=0)

    def events(self, event_type):
        with self.db.autocommit() as tx:
            return [e for e in events.after(tx, self.session_id, 0, 10**6) if e.type == event_type]

    def record(self, turn):
        with self.db.autocommit() as tx:
            return records.get(tx, self.user_id, self.session_id, turn.turn_id)

    def sql(self, sql, params=None):
        with self.db.autocommit() as tx:
            return tx.values(sql, params)
