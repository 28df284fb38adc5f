"""`whyledger import URL`: the running server reads the site, with the user's connection."""

import time
from typing import Any

from pydantic import RootModel

from whyledger.cli.chat.client import Client
from whyledger.errors import WhyLedgerError
from whyledger.local import data_folder
from whyledger.local.tokens import Tokens
from whyledger.settings import Settings

_Answer = RootModel[dict[str, Any]]
_POLL_SECONDS = 0.5


def brought_in(settings: Settings, user_id: str, path: str, **body: Any) -> dict[str, Any]:
    """The source or the artifact, once its job has ended."""
    client = Client(data_folder.server_url(settings.home), Tokens(settings.home).issue(user_id))
    answer = client.post(_Answer, path, **body).root
    while job_id := answer.get("job_id"):
        time.sleep(_POLL_SECONDS)
        job = client.get(_Answer, f"/jobs/{job_id}").root
        if job["error"]:
            raise WhyLedgerError(job["error"]["detail"], code=job["error"]["code"])
        answer = job["result"] or answer
    return answer
