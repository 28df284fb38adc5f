"""Encrypt a secret so that it can be read back only in the context that it was given for."""

import hashlib
import json
import os
import secrets
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from whyledger.errors import WhyLedgerError

KEY_FILE = "connections.key"
_NONCE_BYTES = 12


class SecretLost(WhyLedgerError):
    code = "secret_lost"

    def __init__(self) -> None:
        super().__init__(
            "Your saved token or key can no longer be read, because the key that encrypted it is "
            "gone. Type it again in Settings, under Connections."
        )


class Cipher(Protocol):
    def encrypt(self, secret: str, context: Mapping[str, str]) -> str: ...

    def decrypt(self, ciphertext: str, context: Mapping[str, str]) -> str:
        """Raises `SecretLost` for another key or another context."""

    def has_key_for(self, ciphertext: str) -> bool:
        """As far as can be told without decrypting."""


class KeyFile:
    """AES-GCM, with a key in the data folder that is made when the first secret is saved."""

    def __init__(self, home: Path) -> None:
        self._path = home / KEY_FILE

    def encrypt(self, secret: str, context: Mapping[str, str]) -> str:
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        key, nonce = self._key() or self._new_key(), secrets.token_bytes(_NONCE_BYTES)
        encrypted = AESGCM(key).encrypt(nonce, secret.encode(), _bytes_of(context))
        return _name_of(key) + b64encode(nonce + encrypted).decode()

    def decrypt(self, ciphertext: str, context: Mapping[str, str]) -> str:
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        if key := self._key():
            with suppress(InvalidTag, ValueError):
                raw = b64decode(ciphertext.removeprefix(_name_of(key)))
                nonce, encrypted = raw[:_NONCE_BYTES], raw[_NONCE_BYTES:]
                return AESGCM(key).decrypt(nonce, encrypted, _bytes_of(context)).decode()
        raise SecretLost

    def has_key_for(self, ciphertext: str) -> bool:
        return bool((key := self._key()) and ciphertext.startswith(_name_of(key)))

    def _key(self) -> bytes | None:
        try:
            text = self._path.read_bytes().strip()
        except FileNotFoundError:
            return None
        return hashlib.sha256(text).digest() if text else None

    def _new_key(self) -> bytes:
        """The file appears whole or not at all, and of two that are made at once the first wins."""
        with tempfile.NamedTemporaryFile(prefix=".whyledger-", dir=self._path.parent) as draft:
            draft.write(secrets.token_hex(32).encode())
            draft.flush()
            os.fsync(draft.fileno())
            with suppress(FileExistsError):
                os.link(draft.name, self._path)
        if key := self._key():
            return key
        self._path.unlink()  # it was emptied
        return self._new_key()


def _name_of(key: bytes) -> str:
    return f"{hashlib.sha256(key).hexdigest()[:8]}:"


def _bytes_of(context: Mapping[str, str]) -> bytes:
    return json.dumps(dict(context), sort_keys=True).encode()
