"""Files and folders that only their owner can read, whatever the umask is."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def opener(path: str, flags: int) -> int:
    """For the built-in `open`."""
    return os.open(path, flags, 0o600)


def make_folder(folder: Path) -> None:
    """Also its missing parents. A folder that exists is left as it is."""
    if not folder.parent.exists():
        make_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once it is whole. A failure changes nothing."""
    draft = None
    try:
        descriptor, draft = tempfile.mkstemp(prefix=".whyledger-", dir=path.parent)
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if draft:
            Path(draft).unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
