"""A child whose secret settings come from Secrets Manager."""

import json
import logging

import anyio.to_thread
from botocore.exceptions import BotoCoreError, ClientError
from starlette.types import Receive, Scope, Send

from whyledger.agents.children.apps import child_app
from whyledger.aws.clients import client
from whyledger.aws.kms import Kms
from whyledger.aws.settings import SECRET_SETTINGS, AwsSettings
from whyledger.delegation.skills import ChildName
from whyledger.errors import Misconfigured
from whyledger.settings import Settings

log = logging.getLogger(__name__)


class Child:
    """Reads the secret for each call, so that a replaced token works at the PM's next retry."""

    def __init__(self, name: ChildName, secret_arn: str) -> None:
        self._name, self._secret_arn = name, secret_arn
        self._settings, self._kms = Settings.load(), Kms(AwsSettings().token_key)
        self._app = child_app(name, self._settings, self._kms)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "POST":
            await anyio.to_thread.run_sync(self._refresh)
        await self._app(scope, receive, send)

    def _refresh(self) -> None:
        """Drafting needs no secret, so one that cannot be used leaves things as they were."""
        try:
            answer = client("secretsmanager").get_secret_value(SecretId=self._secret_arn)
            secret = json.loads(answer["SecretString"])
            settings = Settings(**{SECRET_SETTINGS[k]: v for k, v in secret.items() if v})
            if settings != self._settings:
                self._app, self._settings = child_app(self._name, settings, self._kms), settings
        except (BotoCoreError, ClientError):
            log.exception("The secret %s could not be read", self._secret_arn)
        except (ValueError, KeyError, AttributeError, Misconfigured):
            log.error(
                "The secret %s must be a JSON object of valid settings, with keys among %s",
                self._secret_arn,
                ", ".join(SECRET_SETTINGS),
            )
