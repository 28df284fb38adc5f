import pytest

from whyledger.actions import imports, sources
from whyledger.projects.access import access_to

MEETING = """Ana: Good morning, all.
Raj: The lockers frightened the insurer.
Ana: Then leave lockers for another year."""


@pytest.fixture
def bring_meeting():
    def bring(chat, text=MEETING):
        reading = imports.read("Depot.txt", text, None)
        with chat.db.transaction() as tx:
            access = access_to(tx, chat.user_id, chat.project_id)
            return sources.store(tx, chat.services.memory.tuning, access, "Depot.txt", reading)

    return bring
