"""The embedded Postgres: one cluster per data folder, on a Unix socket in a private folder."""

import fcntl
import operator
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil
import tenacity
from psycopg.conninfo import make_conninfo

from whyledger.errors import Misconfigured
from whyledger.local import data_folder, private_files
from whyledger.local.postgres_programs import postgres_programs

START_SECONDS = 120
STOP_SECONDS = 30
LAUNCHES = 8


class Postgres:
    def __init__(self, home: Path, *options: str) -> None:
        """`options` are extra `name=value` server settings."""
        self._home = home
        self._data = home / "postgres"
        self._log = home / "postgres.log"
        self._options = options
        self._programs = postgres_programs()
        self._account = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
        self._sockets: Path | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self._server: psutil.Process | None = None
        # Starts and stops take turns: processes by the lock file, and threads by the lock.
        self._lock_file: IO[str] | None = None
        self._lock = threading.Lock()

    def url(self, database: str = "postgres") -> str:
        return make_conninfo(host=str(self._sockets), port=5432, user="whyledger", dbname=database)

    @contextmanager
    def running(self) -> Iterator[None]:
        """Any number of processes may use it at once, and the last one to leave stops it."""
        data_folder.prepare(self._home)
        with (
            data_folder.lock_file(self._home / "postgres.lock") as lock,
            data_folder.lock_file(self._home / "postgres.users") as users,
        ):
            try:
                with data_folder.locked(lock):
                    if not self._data.exists():
                        self._initialise()
                    self._join(users)
                    self._start()
                self._lock_file = lock
                yield
            finally:
                with self._lock, data_folder.locked(lock):
                    self._lock_file = None
                    if data_folder.try_lock(users):
                        self.stop()
                    fcntl.flock(users, fcntl.LOCK_UN)

    def in_place(self) -> bool:
        """While `running`: false once the cluster has been moved or deleted."""
        lock = self._lock_file
        at_home = lock is not None and data_folder.is_at(lock, self._home / "postgres.lock")
        return at_home and self._data.exists()

    def restart_if_down(self) -> None:
        with self._lock:
            if self._lock_file and self.in_place():
                with data_folder.locked(self._lock_file):
                    self._start()

    def stop(self) -> None:
        # Just launched, it has yet to write its pid file.
        _wait_until(lambda: not self._launching() or self.process(), STOP_SECONDS)
        # A fast shutdown, which still checkpoints; failing that, one that the log recovers from.
        for request in (signal.SIGINT, signal.SIGQUIT):
            if process := self.process():
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(request)
                _wait_until(lambda: not self.process(), STOP_SECONDS)
        if self._child:
            self._child.poll()
        if self._sockets:
            shutil.rmtree(self._sockets, ignore_errors=True)

    def process(self) -> psutil.Process | None:
        """The live server of this cluster, also after the folder has moved."""
        if not (self._server and _is_alive(self._server)):
            self._server = None
            # A pid file outlives a crash and is copied with its folder, and pids are reused.
            with suppress(psutil.Error, OSError, ValueError, IndexError):
                named = psutil.Process(int(self._pid_file()[0]))
                if _is_alive(named) and self._data.samefile(named.cwd()):
                    self._server = named
        return self._server

    def _join(self, users: IO[str]) -> None:
        """Count as a user. The first names the socket's folder, which a restart must keep."""
        if data_folder.try_lock(users):
            left_running = self.process() and self._pid_file()[4:5]
            self._sockets = Path(
                (left_running and left_running[0])
                or tempfile.mkdtemp(prefix="whyledger-", dir="/tmp")
            )
            users.truncate(0)
            try:
                os.write(users.fileno(), bytes(self._sockets))
            except OSError:
                raise self._failure("Postgres did not start") from None
        else:
            users.seek(0)
            self._sockets = Path(users.read())
        fcntl.flock(users, fcntl.LOCK_SH)

    def _start(self) -> None:
        """Unless it runs already, as it does after `kill -9` of its parent."""
        # A launch fails while the backends of a killed server are still exiting.
        launches = tenacity.Retrying(
            retry=tenacity.retry_if_result(operator.not_),
            wait=tenacity.wait_incrementing(0.2, 0.2),
            stop=tenacity.stop_after_attempt(LAUNCHES) | tenacity.stop_after_delay(START_SECONDS),
        )
        try:
            launches(self._comes_up)
        except tenacity.RetryError:
            raise self._failure("Postgres did not start") from None

    def _comes_up(self) -> bool:
        def alive() -> bool:
            return bool(self._launching() or self.process())

        if not alive():
            self._launch()
        _wait_until(lambda: self._ready() or not alive() or not self._data.exists(), START_SECONDS)
        return self._ready()

    def _failure(self, what: str) -> Misconfigured:
        data_folder.require_room(self._home)  # on a full disk, the log cannot say so
        return Misconfigured(f"{what}; {self._log} says why.")

    def _launching(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def _pid_file(self) -> list[str]:
        try:
            return (self._data / "postmaster.pid").read_text().splitlines()
        except FileNotFoundError:
            return []

    def _ready(self) -> bool:
        lines = self._pid_file()
        return len(lines) >= 8 and lines[7].strip() == "ready" and self.process() is not None

    def _initialise(self) -> None:
        """Build the cluster beside its place and rename it, so that a crash leaves no half."""
        building = self._data.with_suffix(".new")
        shutil.rmtree(building, ignore_errors=True)
        building.mkdir(mode=0o700)
        arguments = ["--username=whyledger", "--auth=trust", "--encoding=UTF8", "--locale=C"]
        arguments += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
        if self._spawn("initdb", building, arguments).wait():
            raise self._failure("The database could not be created")
        building.rename(self._data)

    def _launch(self) -> None:
        assert self._sockets
        self._sockets.mkdir(mode=0o700, exist_ok=True)
        self._hand_over(self._sockets)
        self._data.chmod(0o700)  # a copy may have lost its mode
        # Postgres takes a zombie or a reused pid in these for a live server.
        (self._data / "postmaster.pid").unlink(missing_ok=True)
        (self._sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)
        settings = [
            "listen_addresses=",
            "port=5432",
            f"unix_socket_directories={self._sockets}",
            "timezone=UTC",
            "jit=off",
            # A failed statement or row would put users' text in the log.
            "log_min_error_statement=panic",
            "log_error_verbosity=terse",
            *self._options,
        ]
        self._child = self._spawn("postgres", self._data, [f"--{each}" for each in settings])

    def _hand_over(self, folder: Path) -> None:
        if self._account and folder.stat().st_uid != self._account.pw_uid:
            for path in [*folder.rglob("*"), folder]:
                os.chown(path, self._account.pw_uid, self._account.pw_gid, follow_symlinks=False)

    def _spawn(self, program: str, data: Path, arguments: list[str]) -> "subprocess.Popen[bytes]":
        self._hand_over(data)
        where = str(data)
        identity: dict[str, Any] = {}
        if self._account:
            identity = {"user": self._account.pw_uid, "group": self._account.pw_gid}
            identity["extra_groups"] = []
            if sys.platform == "linux":
                # The child enters the folder before it drops root, and this name reaches it
                # without passing through parents, such as /root, that it may not enter.
                where = "/proc/self/cwd"
        with open(self._log, "ab", opener=private_files.opener) as log:
            return subprocess.Popen(
                [self._programs / program, "-D", where, *arguments],
                cwd=data,
                env={"LC_ALL": "C", "PATH": os.defpath},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C must reach it only after the server has drained
                **identity,
            )


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _wait_until(condition: Callable[[], object], seconds: float) -> None:
    with suppress(tenacity.RetryError):
        tenacity.Retrying(
            retry=tenacity.retry_if_result(operator.not_),
            wait=tenacity.wait_fixed(0.02),
            stop=tenacity.stop_after_delay(seconds),
        )(condition)
