import json
import subprocess
import sys

# What other libraries do when they are imported is theirs: only changes made by our code count.
SCRIPT = """
import gc, importlib, importlib.machinery, json, logging, os, pkgutil, warnings
from pydantic import BaseModel

def state():
    return {
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "pydantic": dict(BaseModel.model_config),
        "environment": dict(os.environ),
        "logging": (logging.root.level, list(logging.root.handlers), logging.getLoggerClass()),
        "warnings": list(warnings.filters),
    }

running, last, changes = ["this script"], state(), []
execute = importlib.machinery.SourceFileLoader.exec_module

def note():
    global last
    before, last = last, state()
    if running[-1].startswith("whyledger"):
        changes.extend(f"{running[-1]}: {what}" for what in last if last[what] != before[what])

def watched(loader, module):
    if not any(name.startswith("whyledger") for name in (running[-1], module.__name__)):
        return execute(loader, module)
    note()
    running.append(module.__name__)
    try:
        execute(loader, module)
    finally:
        note()
        running.pop()

importlib.machinery.SourceFileLoader.exec_module = watched
import whyledger
names = [each.name for each in pkgutil.walk_packages(whyledger.__path__, "whyledger.")]
for name in names:
    if not name.endswith("__main__"):
        importlib.import_module(name)
print(json.dumps({"names": names, "changes": changes}))
"""


def test_importing_the_library_does_not_alter_the_process():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert "whyledger.aws.runtime" in found["names"]
    assert found["changes"] == []
