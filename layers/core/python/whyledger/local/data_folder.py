"""The data folder: what it holds, who may read it, and which server runs on it.

The locks here belong to open files. So they end with their process, follow a folder that is moved,
and are not copied with it.
"""

import fcntl
import os
import stat
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from whyledger.errors import Misconfigured, Unavailable
from whyledger.local import private_files
from whyledger.projects.encryption import KEY_FILE

LASTING_FILES = ("token.key", KEY_FILE, "sandbox.json", "sandbox.port")
"""What a backup holds beside the database."""
WORKING_FILES = (
    *("up.lock", "token.lock", "postgres.lock", "postgres.users"),
    *("postgres.log", "server.url", "sandbox.new"),
)
ROOM_BYTES = 256 * 1024


def prepare(home: Path) -> None:
    """Make the folder, or close one that exists to other users."""
    private_files.make_folder(home)
    for path in (home, *(home / name for name in (*LASTING_FILES, *WORKING_FILES))):
        with suppress(FileNotFoundError):
            found = path.stat()
            # A folder such as /tmp is everyone's, so there only the files are closed.
            ours = found.st_uid == os.geteuid() and not found.st_mode & stat.S_ISVTX
            if ours and found.st_mode & 0o077:
                path.chmod(found.st_mode & 0o700)


def lock_file(path: Path) -> IO[str]:
    return open(path, "a+", encoding="utf-8", opener=private_files.opener)


def try_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def locked(file: IO[str]) -> Iterator[None]:
    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)


def is_at(file: IO[str], path: Path) -> bool:
    """Whether an open file is still found under that name."""
    try:
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except (FileNotFoundError, NotADirectoryError):
        return False


@contextmanager
def sole_owner(home: Path) -> Iterator[Callable[[], bool]]:
    """Keep any other `up` out. Yields a check that the folder is still in its place."""
    prepare(home)
    with lock_file(home / "up.lock") as lock:
        if not try_lock(lock):
            raise Misconfigured(
                f"WhyLedger is already running on {home}; stop it, or set WHYLEDGER_HOME "
                "to another folder."
            )
        yield lambda: is_at(lock, home / "up.lock")


@contextmanager
def announced(home: Path, url: str) -> Iterator[None]:
    """Let `server_url` find this server."""
    private_files.write(home / "server.url", url)
    with lock_file(home / "server.url") as file, locked(file):
        yield


def server_url(home: Path) -> str:
    """The server of this very folder. An address that a crash left or a copy took has no lock."""
    with suppress(FileNotFoundError), (home / "server.url").open() as file:
        if not try_lock(file, fcntl.LOCK_SH):
            return file.read()
    raise Unavailable(f"WhyLedger is not running on {home}; start it with `whyledger up`.")


def require_room(home: Path) -> None:
    """Write for real: free space alone shows neither a quota nor a limit on a file's size."""
    try:
        sandbox = home / "sandbox.json"
        with tempfile.TemporaryFile(dir=home) as probe:
            probe.seek(sandbox.stat().st_size if sandbox.exists() else 0)
            probe.write(bytes(ROOM_BYTES))
    except OSError as error:
        raise Unavailable(
            f"Nothing can be saved in the data folder ({error.strerror}). Make room on its disk.",
            code="cannot_save",
        ) from error
