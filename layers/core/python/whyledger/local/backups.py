"""A backup: one .tar.gz with a manifest, a dump of the database and the folder's lasting files."""

import gzip
import os
import shutil
import subprocess
import tarfile
import tempfile
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from pydantic import BaseModel, ValidationError

from whyledger.db.migrate import LAST_APPLIED, MIGRATIONS
from whyledger.errors import Conflict, Invalid, NotFound, Unavailable
from whyledger.local import data_folder, private_files
from whyledger.local.database import database_server
from whyledger.local.postgres_programs import postgres_programs
from whyledger.settings import Settings

MANIFEST = "whyledger-backup.json"
DUMP = "database.dump"
STAGING = "restoring"
# A folder with only these counts as empty: what a stopped restore or the system leaves in it.
_LEFTOVERS = {STAGING, "up.lock", "lost+found", ".DS_Store"}


class Manifest(BaseModel):
    made_at: datetime
    migration: str
    files: list[str]


def back_up(settings: Settings, file: Path) -> None:
    """Changes nothing that is stored, and applies no migration."""
    if file.exists() and (file.stat().st_size or not file.is_file()):
        raise Conflict(f"{file} exists already; name another file.")
    nothing = NotFound(f"There is nothing to back up in {settings.home}; check WHYLEDGER_HOME.")
    if not (settings.database_url or (settings.home / "postgres").exists()):
        raise nothing
    private_files.make_folder(file.parent)
    with (
        database_server(settings) as (url, _),
        tempfile.TemporaryDirectory(prefix=".whyledger-", dir=file.parent) as temporary,
    ):
        if not (migration := _last_migration(url)):
            raise nothing
        parts = Path(temporary)
        _run("pg_dump", url, "--format=custom", "--compress=0", f"--file={parts / DUMP}")
        # After the dump, so that the sandbox has every page and issue that the database names.
        for name in data_folder.LASTING_FILES:
            with suppress(FileNotFoundError):
                private_files.write(parts / name, (settings.home / name).read_bytes())
        names = sorted(path.name for path in parts.iterdir())
        manifest = Manifest(made_at=datetime.now(UTC), migration=migration, files=names)
        private_files.write(parts / MANIFEST, manifest.model_dump_json())
        (parts / DUMP).chmod(0o600)
        with (
            private_files.replacing(file) as stream,
            tarfile.open(fileobj=stream, mode="w:gz", compresslevel=6) as archive,
        ):
            for name in (MANIFEST, *names):
                archive.add(parts / name, name)


def restore(settings: Settings, file: Path) -> Manifest:
    """All or nothing: it is built in a folder of its own, and then moved into place."""
    home, staging = settings.home, settings.home / STAGING
    if home.exists() and {path.name for path in home.iterdir()} - _LEFTOVERS:
        raise Conflict(
            f"{home} is not empty. Move it away, or set WHYLEDGER_HOME to a new folder, "
            "and restore again."
        )
    with data_folder.sole_owner(home):
        try:
            shutil.rmtree(staging, ignore_errors=True)
            private_files.make_folder(staging)
            manifest = _unpack(file, staging)
            with database_server(settings.model_copy(update={"home": staging})) as (url, _):
                _load(staging / DUMP, url)
            for name in ("postgres", *data_folder.LASTING_FILES):
                with suppress(FileNotFoundError):
                    (staging / name).rename(home / name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            (home / "up.lock").unlink(missing_ok=True)
    return manifest


def _unpack(file: Path, folder: Path) -> Manifest:
    """No name from the archive becomes a path: only the known files are taken."""
    foreign = Invalid(
        f"{file} is not a backup that `whyledger backup` made. "
        "If you packed the data folder with tar, unpack it with tar."
    )
    damaged = Invalid(f"{file} is damaged or incomplete; restore another copy.")
    manifest, taken = None, set()
    try:
        with gzip.open(file) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            for member in archive:
                content = archive.extractfile(member) if member.isfile() else None
                if manifest is None:
                    if member.name != MANIFEST or content is None:
                        raise foreign
                    manifest = Manifest.model_validate_json(content.read(2**16))
                elif content and member.name in (DUMP, *data_folder.LASTING_FILES):
                    with open(folder / member.name, "wb", opener=private_files.opener) as copy:
                        shutil.copyfileobj(content, copy)
                    taken.add(member.name)
            while stream.read(2**20):  # the checksum is at the very end
                pass
    except (EOFError, zlib.error, ValidationError):
        raise damaged from None
    except (gzip.BadGzipFile, tarfile.TarError):
        raise (damaged if manifest else foreign) from None
    if manifest is None:
        raise foreign
    if not any(path.stem == manifest.migration for path in MIGRATIONS.iterdir()):
        raise Invalid(f"{file} was made by a newer WhyLedger; upgrade to restore it.")
    if taken != {DUMP, *manifest.files}:
        raise damaged
    return manifest


def _last_migration(url: str) -> str | None:
    with suppress(psycopg.errors.UndefinedTable), psycopg.connect(url) as connection:
        for (name,) in connection.execute(LAST_APPLIED):
            return str(name)
    return None


def _load(dump: Path, url: str) -> None:
    with psycopg.connect(url, autocommit=True) as connection:
        if connection.execute("SELECT FROM pg_tables WHERE schemaname = 'public'").rowcount:
            raise Conflict(
                "The database at WHYLEDGER_DATABASE_URL has tables already; name an empty one."
            )
        # Only an extension's owner may comment on it, and that is often an administrator.
        options = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
        _run("pg_restore", url, *options, str(dump))
        connection.execute("ANALYZE")


def _run(program: str, url: str, *arguments: str) -> None:
    # Other users can read a command line, so the password goes in the environment.
    options = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    password = {"PGPASSWORD": options.pop("password")} if "password" in options else {}
    done = subprocess.run(
        [postgres_programs() / program, "-w", f"--dbname={make_conninfo(**options)}", *arguments],
        env=os.environ | password,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        cause = done.stderr.partition("\n")[0] or f"{program} was stopped"
        raise Unavailable(f"The database could not be copied, and nothing was changed ({cause}).")
