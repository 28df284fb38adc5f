"""Bearer tokens for local users, signed with a key kept in the data folder."""

import re
import secrets
from pathlib import Path

import jwt

from whyledger.errors import Invalid
from whyledger.local import data_folder, private_files

DEFAULT_USER = "pm"


class Tokens:
    def __init__(self, home: Path) -> None:
        data_folder.prepare(home)
        path = home / "token.key"
        with data_folder.lock_file(home / "token.lock") as lock, data_folder.locked(lock):
            if not path.exists() or not path.stat().st_size:
                private_files.write(path, secrets.token_hex(32))
            self._key = path.read_text()

    def issue(self, user_id: str) -> str:
        if not re.fullmatch(r"[\w.@+-]{1,128}", user_id):
            raise Invalid("A user name is 1 to 128 letters, digits or . @ + - _ with no spaces.")
        return jwt.encode({"sub": user_id}, self._key, "HS256")

    def user_of(self, authorization: str) -> str | None:
        """The user that an Authorization header proves, if any."""
        scheme, _, token = authorization.partition(" ")
        try:
            claims = jwt.decode(token.strip(), self._key, ["HS256"])
        except jwt.InvalidTokenError:
            return None
        return str(claims["sub"]) if scheme.lower() == "bearer" else None
