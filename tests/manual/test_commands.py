"""Every command in the manual is run here, or is listed below with what stands in for that."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import botocore.session
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from tests.support.manual import PAGES, ROOT
from whyledger.cli import app, server
from whyledger.local import data_folder
from whyledger.local.tokens import Tokens
from whyledger.settings import Settings

RUN_ELSEWHERE = {
    "eval": "evaluation/test_eval.py::test_a_good_model_scores_full_marks",
    "mcp": "mcp_tools/test_tools.py::test_stdio_relays_to_the_running_server",
    "smoke": "aws/test_deployed.py::test_smoke_signs_in_checks_the_deployment",
}
"""These take long or need a deployment. Their arguments are parsed here."""

NOT_RUN = {
    "npm install -g aws-cdk": "It changes the machine.",
    "pre-commit install": "It changes the clone.",
    "cdk bootstrap": "It needs an account.",
    ".ci/run": "It is what runs these tests.",
}

_VARIABLES = r"(?:[A-Z_]+=\S+ )*(?:\.venv/bin/)?"
_PROGRAMS = "whyledger|make|cdk|aws|npm|python|pytest|uv|pip|pre-commit|curl"
_PLACEHOLDERS = {
    "8765": "0",
    "N": "0",
    "PATH": "notes.md",
    "FILE": "notes.md",
    "NAME": "notes",
    "FOLDER": "decisions",
    "env=NAME": "env=prod",
}


def commands_in(text):
    """The lines of shell blocks, and the inline spans that start with a program."""
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        if block.startswith("api()"):
            yield block
        else:
            lines = block.replace("\\\n", "").splitlines()
            yield from filter(None, (" ".join(line.split("#")[0].split()) for line in lines))
    prose = " ".join(re.sub(r"```.*?```", "", text, flags=re.DOTALL).split())
    spans = re.findall(r"`([^`]+)`", prose)
    yield from (span for span in spans if re.match(rf"{_VARIABLES}(?:{_PROGRAMS}) ", span))


COMMANDS = list(dict.fromkeys(each for page in PAGES for each in commands_in(page.read_text())))


def words(command):
    """The program and its arguments, with every [option] given and the placeholders filled."""
    bare = re.sub(r"[\[\]]", "", re.sub(f"^{_VARIABLES}", "", command))
    return [_PLACEHOLDERS.get(word, word) for word in shlex.split(bare)]


def of(program):
    return [words(each)[1:] for each in COMMANDS if words(each)[0] == program]


def test_every_whyledger_command_runs(database_url, new_database_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WHYLEDGER_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WHYLEDGER_DATABASE_URL", database_url)
    monkeypatch.setenv("WHYLEDGER_EMBEDDER", "none")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")  # `up` sets it
    Path("notes.md").write_text("# Sync\n\nDecision: We take cards only.\n")
    waiting = of("whyledger")

    def run(*names, **env):
        for arguments in [each for name in names for each in waiting if each[0] == name]:
            waiting.remove(arguments)
            if arguments[0] == "up":
                arguments += ["--port", "0", "--no-browser"]
            result = CliRunner().invoke(app, arguments, "/quit\n", env, catch_exceptions=False)
            assert result.exit_code == 0, (arguments, result.output)

    def while_up():
        _run_the_api_example()
        run("chat", "token", "doctor", "export", "backup")
        (exported,) = Path("out").glob("projects/*/decisions")
        Path("decisions").symlink_to(exported)
        run("import", "knowledge", "maintain")

    # A server stops as soon as the work for it is done, and leaves this process as it was.
    work = [while_up]
    monkeypatch.setattr(server, "_stop_signals", lambda: lambda _: work and work.pop()())
    monkeypatch.setattr(server.gc, "freeze", lambda: None)
    monkeypatch.setattr(server.os, "_exit", lambda code: code and pytest.fail("`up` failed"))
    run("up", "sandbox", "--version", "--help")
    empty = {"WHYLEDGER_DATABASE_URL": new_database_url("template0")}
    run("restore", WHYLEDGER_HOME=str(tmp_path / "empty"), **empty)

    for name, *arguments in waiting:
        assert name in RUN_ELSEWHERE, f"No test runs `whyledger {name}`."
        get_command(app).commands[name].make_context(name, arguments)
        path, test = RUN_ELSEWHERE[name].split("::")
        assert f"def {test}" in (ROOT / "tests" / path).read_text()


def _run_the_api_example():
    (script,) = [each for each in COMMANDS if each.startswith("api()")]
    home = Settings.load().home
    token = f"whyledger() {{ echo {Tokens(home).issue('pm')}; }}\n"
    script = token + script.replace("127.0.0.1:8765", data_folder.server_url(home))
    env = os.environ | {"no_proxy": "*"}
    said = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True).stdout
    recorded, end = json.JSONDecoder().raw_decode(said)
    assert [each["ref"] for each in json.loads(said[end:])["items"]] == [recorded["ref"]]


def check_make(target, *variables):
    """CI runs `install`, `check` and `test`. A test only plans: they rebuild what it runs in."""
    plan = ["make", "--dry-run", "--always-make", target, *variables]
    assert ".venv/bin/" in subprocess.check_output(plan, cwd=ROOT, text=True)
    for name in " ".join(each.removeprefix("ARGS=") for each in variables).split():
        assert (ROOT / (f"benchmarks/{name}.py" if target == "bench" else name)).exists()


def check_cdk(action, *arguments):
    """These need an account or the CDK's CLI. tests/aws synthesizes and runs the same stacks."""
    *flags, option, context = arguments
    environments = json.loads((ROOT / "cdk.json").read_text())["context"]["environments"]
    assert (action, *flags) in {("synth",), ("deploy", "--all"), ("destroy", "--all")}
    assert option == "-c"
    assert context.removeprefix("env=") in environments


def check_aws(service, operation, *arguments):
    """These need an account, so they are held against botocore's description of the service."""

    def camel(name):
        return name.title().replace("-", "")

    model = botocore.session.get_session().get_service_model(service)
    shape = model.operation_model(camel(operation)).input_shape
    given = {camel(each) for each in arguments if each.startswith("--")}
    assert set(shape.required_members) <= given <= set(shape.members)


def check_npm(run, script):
    """CI runs `check`. The others serve until stopped, or rewrite the sources."""
    assert run == "run"
    assert script in json.loads((ROOT / "web/package.json").read_text())["scripts"]


def check_script(*arguments):
    """These download a model, record data or take minutes, so their scripts are only looked for."""
    if arguments[0] == "-m":
        assert (ROOT / f"{arguments[1].replace('.', '/')}.py").is_file()
    else:
        (script,) = [each for each in arguments if each.endswith(".py")]
        assert (ROOT / script).is_file()


def check_pip(*arguments):
    """It takes minutes, so end_to_end/test_wheel.py runs it only on request."""
    assert arguments == ("install", "git+URL")


CHECKS = {"make": check_make, "cdk": check_cdk, "aws": check_aws, "npm": check_npm}
CHECKS |= {"pip": check_pip}
CHECKS |= dict.fromkeys(("python", "pytest", "uv"), check_script)
OTHERS = [each for each in COMMANDS if words(each)[0] not in ("whyledger", "api()")]


@pytest.mark.parametrize("command", [each for each in OTHERS if each not in NOT_RUN])
def test_any_other_command_is_checked_offline(command):
    program, *arguments = words(command)
    assert program in CHECKS, "Run this command in a test, or say in NOT_RUN why it cannot be."
    CHECKS[program](*arguments)


def test_the_manual_names_every_command_and_nothing_is_excused_needlessly():
    assert {arguments[0] for arguments in of("whyledger")} >= set(get_command(app).commands)
    assert set(NOT_RUN) <= set(COMMANDS)
