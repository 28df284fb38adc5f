"""People's tokens under a KMS key. IAM lets the API encrypt, and only the writers decrypt."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from whyledger.aws.clients import client
from whyledger.errors import Unavailable
from whyledger.projects.encryption import SecretLost

_OTHER_KEY = ("InvalidCiphertextException", "IncorrectKeyException")


@dataclass(frozen=True)
class Kms:
    key_arn: str

    def encrypt(self, secret: str, context: Mapping[str, str]) -> str:
        answer = self._call("encrypt", context, Plaintext=secret.encode())
        return b64encode(answer["CiphertextBlob"]).decode()

    def decrypt(self, ciphertext: str, context: Mapping[str, str]) -> str:
        try:
            blob = b64decode(ciphertext, validate=True)
        except ValueError:  # it came from a laptop's backup
            raise SecretLost from None
        return str(self._call("decrypt", context, CiphertextBlob=blob)["Plaintext"].decode())

    def has_key_for(self, ciphertext: str) -> bool:
        return ":" not in ciphertext

    def _call(self, action: str, context: Mapping[str, str], **given: bytes) -> Any:
        try:
            call = getattr(client("kms"), action)
            return call(KeyId=self.key_arn, EncryptionContext=dict(context), **given)
        except ClientError as error:
            if (cause := error.response["Error"]["Code"]) in _OTHER_KEY:
                raise SecretLost from None
        except BotoCoreError as error:
            cause = type(error).__name__
        raise Unavailable(
            f"The key that protects tokens could not be used ({cause}). Try again, and if this "
            "lasts, tell whoever deploys WhyLedger."
        )
