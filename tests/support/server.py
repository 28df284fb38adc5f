"""`whyledger` as a user runs it: in a process of its own."""

import os
import re
import subprocess
import sys
from contextlib import suppress

import psutil

from tests.support.pm import PM
from whyledger.local.postgres import Postgres
from whyledger.local.tokens import Tokens

UMASK = 0o022
"""The usual one, under which a new file is readable by all."""


class Server:
    def __init__(self, home, command=(sys.executable, "-m", "whyledger"), **env):
        self.home, self.command = home, list(command)
        self.env = os.environ | {"WHYLEDGER_HOME": str(home), "WHYLEDGER_EMBEDDER": "none", **env}
        self.process, self.port = None, 0

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()
        Postgres(self.home).stop()

    def start(self):
        """Start `up`, on the port it had before, and wait for its link."""
        command = [*self.command, "up", "--port", str(self.port), "--no-browser"]
        self.process = subprocess.Popen(
            command, env=self.env, stdout=subprocess.PIPE, text=True, umask=UMASK
        )
        links = (
            re.search(r"(http://127.0.0.1:(\d+))/#token=(\S+)", line)
            for line in self.process.stdout
        )
        link = next(filter(None, links), None)
        assert link, f"`up` ended with {self.process.wait()}"
        self.url, self.port, self.token = link[1], int(link[2]), link[3]
        return self

    def stop(self):
        self.process.terminate()
        return self.wait()

    def kill(self):
        self.process.kill()
        self.wait()

    def kill_postgres(self):
        """Without a checkpoint, so that the next start has to recover from the log."""
        server = Postgres(self.home).process()
        for process in [server, *server.children()] if server else []:
            with suppress(psutil.NoSuchProcess):
                process.kill()

    @property
    def sandbox_url(self):
        return f"http://127.0.0.1:{(self.home / 'sandbox.port').read_text().split()[-1]}"

    def pm(self, user_id="pm"):
        return PM(self.url, Tokens(self.home).issue(user_id), user_id)

    def run(self, *arguments, typed="", **env):
        """Another `whyledger` command on the same folder."""
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(
            command,
            env=self.env | env,
            input=typed,
            capture_output=True,
            text=True,
            timeout=200,
            umask=UMASK,
        )

    def wait(self):
        with self.process:
            return self.process.wait(60)
