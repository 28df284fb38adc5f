"""Each person's own connections. Their secrets are stored and passed on as ciphertext only."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, SecretStr

from whyledger.db.database import Tx, jsonb
from whyledger.deferred import DeferredModel
from whyledger.projects.encryption import Cipher, KeyFile, SecretLost
from whyledger.settings import OwnModel, Settings

Name = Literal["atlassian", "model"]

# A person's `/run_turn` conversations belong to their name, a space and a suffix.
_PERSON = "split_part({}, ' ', 1)"


class OwnConnection(DeferredModel):
    user_id: str
    name: Name
    address: str
    """The site, or the model's server. Empty for a model at the installation's server."""
    account: str
    """The email, or the model's name."""
    secrets: dict[str, str] = Field(default_factory=dict, repr=False)

    def with_secret(self, cipher: Cipher, name: str, secret: SecretStr) -> Self:
        ciphertext = cipher.encrypt(secret.get_secret_value(), self._context())
        return self.model_copy(update={"secrets": self.secrets | {name: ciphertext}})

    def secret(self, cipher: Cipher, name: str) -> SecretStr | None:
        if name not in self.secrets:
            return None
        return SecretStr(cipher.decrypt(self.secrets[name], self._context()))

    def _context(self) -> dict[str, str]:
        """A ciphertext that is moved to another person or address does not decrypt."""
        return {"user": self.user_id, "connection": self.name, "address": self.address}


def get(tx: Tx, user_id: str, name: Name) -> OwnConnection | None:
    sql = f"SELECT * FROM connections WHERE user_id = {_PERSON.format('%s')} AND name = %s"
    return tx.first(OwnConnection, sql, (user_id, name))


def save(tx: Tx, own: OwnConnection) -> None:
    tx.run(
        """INSERT INTO connections SELECT * FROM jsonb_populate_record(NULL::connections, %s)
           ON CONFLICT (user_id, name) DO UPDATE SET address = excluded.address,
               account = excluded.account, secrets = excluded.secrets""",
        (jsonb(own),),
    )


def delete(tx: Tx, user_id: str, name: Name) -> None:
    tx.run("DELETE FROM connections WHERE user_id = %s AND name = %s", (user_id, name))


def with_model(settings: Settings, own: OwnConnection | None) -> Settings:
    """The settings with this person's model in force.

    With a lost key they have no model: their text must not go to one that they did not choose.
    """
    if own is None:
        return settings.installation
    try:
        key = own.secret(KeyFile(settings.home), "api_key")
    except SecretLost:
        return settings.with_model("none")
    return settings.with_model(own.account, OwnModel(own.address, key) if own.address else None)


@dataclass(frozen=True)
class ModelHolders:
    """Who has a model in force. Its fields are the parameters of `model_holder`."""

    by_default: bool
    exceptions: list[str]


def model_holders(tx: Tx, settings: Settings) -> ModelHolders:
    default = settings.installation.has_model
    chosen = tx.all(OwnConnection, "SELECT * FROM connections WHERE name = 'model'")
    return ModelHolders(
        default, [own.user_id for own in chosen if with_model(settings, own).has_model != default]
    )


def model_holder(row: str) -> str:
    """SQL for whose model does the background work on a row with `project_id` and `private_to`.

    What is private goes only to its person's model. What is shared goes to that of the first owner
    or editor who has one. Null if there is no such person.
    """
    return f"""(SELECT user_id FROM (
            SELECT {row}.private_to AS user_id, true AS first WHERE {row}.private_to IS NOT NULL
            UNION ALL SELECT user_id, role = 'owner' FROM project_members
            WHERE project_id = {row}.project_id AND {row}.private_to IS NULL
              AND role IN ('owner', 'editor')) people
        WHERE ({_PERSON.format("user_id")} = ANY(%(exceptions)s)) <> %(by_default)s
        ORDER BY first DESC, user_id LIMIT 1)"""
