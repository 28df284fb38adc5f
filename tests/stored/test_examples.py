"""Every Python example in a release's manual runs unchanged, and so does each in today's."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.scripted_model import ScriptedModel, call

RELEASED = sorted(Path(__file__).parent.glob("examples/*/*.py.txt"))
MANUAL = sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
EXAMPLES = {
    code: f"{page.stem}-{number}"
    for page in MANUAL
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
} | {path.read_text(): f"{path.parent.name}-{path.name}" for path in RELEASED}


def script(request):
    return "For its fees." if request.results else call("memory_query", query="Adyen")


@pytest.mark.parametrize("code", EXAMPLES, ids=EXAMPLES.values())
def test_an_example_runs_and_stores_what_it_says(code, db, database_url, tmp_path):
    with ScriptedModel(script) as model:
        settings = {"MODEL": model.settings().model, "DATABASE_URL": database_url}
        settings |= {"HOME": str(tmp_path), "EMBEDDER": "none"}
        done = subprocess.run(
            [sys.executable, "-c", f"url = {database_url!r}\n{code}"],
            env=os.environ | {f"WHYLEDGER_{name}": value for name, value in settings.items()},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stderr
    with db.autocommit() as tx:
        stored = tx.values("SELECT name FROM projects UNION ALL SELECT value FROM preferences")
    assert len(stored) == 1
    assert stored[0] in code
