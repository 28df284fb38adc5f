"""A user's stored memory settings."""

from whyledger.db.database import Tx, jsonb
from whyledger.errors import Conflict, require_version
from whyledger.memory.preferences import choices
from whyledger.memory.preferences.choices import Choices, MemorySettings
from whyledger.memory.preferences.owner import Owner


def get(tx: Tx, user_id: str) -> MemorySettings:
    return choices.in_effect(_stored(tx, user_id))


def change(tx: Tx, user_id: str, chosen: Choices) -> MemorySettings:
    Owner(user_id).lock(tx)
    if chosen.version is not None:
        require_version("the memory configuration", chosen.version, get(tx, user_id).version)
    new = choices.changed(_stored(tx, user_id), chosen)
    tx.run(
        """INSERT INTO memory_settings VALUES (%s, %s)
           ON CONFLICT (user_id) DO UPDATE SET choices = excluded.choices""",
        (user_id, jsonb(new.model_dump(exclude_none=True))),
    )
    return choices.in_effect(new)


def require_long_term(tx: Tx, user_id: str) -> None:
    if not get(tx, user_id).long_term:
        raise Conflict(
            "Long-term memory is off, so this cannot be kept; turn it on in the settings.",
            code="memory_off",
        )


def _stored(tx: Tx, user_id: str) -> Choices:
    stored = tx.value("SELECT choices FROM memory_settings WHERE user_id = %s", (user_id,))
    return Choices.model_validate(stored or {})
