"""Today's product on a database that an earlier release filled."""

import gzip
import subprocess

from tests.support.stack import running_stack
from whyledger.local.postgres_programs import postgres_programs


def restored(dump, new_database_url, home, then=""):
    """`then` is SQL that is run on the earlier release's schema."""
    url = new_database_url("template0")
    subprocess.run(
        [postgres_programs() / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url],
        input=gzip.decompress(dump.read_bytes()) + then.encode(),
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return running_stack(home, url)
