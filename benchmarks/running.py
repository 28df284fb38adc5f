"""A real `whyledger up` with no model, and a light client for timing it."""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from whyledger.local.tokens import Tokens

_ID = re.compile(r"[0-9a-f-]{36}")
_IDLE_SECONDS = 60


class Client:
    """One kept-alive connection. `http.client` adds the least time of its own."""

    def __init__(self, port: int, token: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._used_at = time.perf_counter()
        self.times: defaultdict[str, list[float]] = defaultdict(list)

    def call(self, method: str, path: str, **body: Any) -> Any:
        start = time.perf_counter()
        if start - self._used_at > _IDLE_SECONDS:
            self._connection.close()  # before the server does; the request opens another
        self._used_at = start
        payload = None if method == "GET" else json.dumps(body).encode()
        self._connection.request(method, f"/api{path}", payload, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        route = f"{method} {_ID.sub('{id}', path.partition('?')[0])}"
        self.times[route].append((time.perf_counter() - start) * 1000)
        if response.status >= 400:
            raise RuntimeError(f"{route}: {response.status} {answer!r}")
        return json.loads(answer) if "json" in response.getheader("Content-Type", "") else answer

    def until(self, path: str, done: Callable[[Any], bool], pause: float) -> Any:
        deadline = time.monotonic() + 600
        while not done(answer := self.call("GET", path)):
            if time.monotonic() > deadline:
                raise RuntimeError(f"{path} stayed {answer.get('status')}")
            time.sleep(pause)
        return answer

    def turn(self, session: str, text: str, pause: float = 0.005) -> None:
        turn = self.call("POST", f"{session}/messages", text=text)["turn_id"]
        ended = self.until(f"{session}/turns/{turn}", lambda t: t["reply"] or t["error"], pause)
        if ended["error"]:
            raise RuntimeError(ended["error"])

    def settled(self, artifact: str, pause: float) -> Any:
        answer = self.until(artifact, lambda each: bool(each["allowed"]), pause)
        if answer["error"]:
            raise RuntimeError(answer["error"])
        return answer

    def finished(self, path: str, pause: float, **body: Any) -> Any:
        """POST, and wait for the job if that is the answer."""
        answer = self.call("POST", path, **body)
        if "job_id" not in answer:
            return answer
        job = self.until(f"/jobs/{answer['job_id']}", lambda j: j["result"] or j["error"], pause)
        if job["error"]:
            raise RuntimeError(job["error"])
        return job["result"]

    def session(self, project: str) -> str:
        return f"/sessions/{self.call('POST', '/sessions', project=project)['session_id']}"


@dataclass(frozen=True)
class Up:
    home: Path
    port: int
    pid: int
    ready_seconds: float

    def client(self, user_id: str) -> Client:
        return Client(self.port, Tokens(self.home).issue(user_id))


@contextmanager
def up(home: Path | None = None, **settings: str) -> Iterator[Up]:
    with tempfile.TemporaryDirectory() as scratch:
        home = home or Path(scratch)
        env = {name: value for name, value in os.environ.items() if "WHYLEDGER" not in name}
        env |= {f"WHYLEDGER_{name.upper()}": value for name, value in settings.items()}
        command = [sys.executable, "-m", "whyledger", "up", "--port", "0", "--no-browser"]
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=env | {"WHYLEDGER_HOME": str(home)}, stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                links = (re.search(r":(\d+)/#token=", line) for line in process.stdout or ())
                port = int(next(filter(None, links))[1])
                yield Up(home, port, process.pid, time.perf_counter() - start)
            finally:
                process.terminate()
