"""The package alone, away from the checkout, runs the main job and serves the page."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.main_job import main_job, read
from tests.support.server import Server

ROOT = Path(__file__).parents[2]


def wheel_in(folder):
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={folder}"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_all_that_it_needs(tmp_path):
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel_in(tmp_path)) as wheel:
        wheel.extractall(site)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"whyledger"}
    package = ROOT / "layers/core/python"
    texts = [path for path in package.rglob("*.*") if path.suffix in (".md", ".sql", ".html")]
    assert [path for path in texts if not (site / path.relative_to(package)).exists()] == []

    run = f"import whyledger.cli as c; assert c.__file__.startswith({str(site)!r}); c.main()"
    with Server(tmp_path / "home", [sys.executable, "-c", run], PYTHONPATH=str(site)) as server:
        assert "<script" in read(server.url)
        main_job(server.pm())


@pytest.mark.skipif(
    not os.environ.get("WHYLEDGER_TEST_INSTALL"), reason="WHYLEDGER_TEST_INSTALL is not set"
)
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_pip_installs_it_in_a_fresh_environment(origin, tmp_path, monkeypatch):
    """With the newest versions that it allows, as a user gets them. Git gives the last commit."""
    package = wheel_in(tmp_path) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    programs = tmp_path / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "--quiet", "--no-compile", package], check=True)
    where = [programs / "python", "-c", "import whyledger; print(whyledger.__file__)"]
    assert subprocess.check_output(where, text=True).startswith(str(programs.parent))
    with Server(tmp_path / "home", [programs / "whyledger"]) as server:
        assert "<script" in read(server.url)
        main_job(server.pm())
