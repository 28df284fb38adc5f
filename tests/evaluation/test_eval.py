import os
import re
import subprocess
import sys
from typing import get_args

import pytest

from tests.support.scripted_model import ScriptedModel, call, http_error, passes_check, shaped
from whyledger.cli import evaluate as command
from whyledger.errors import Misconfigured, ModelFailed
from whyledger.evaluation.runner import evaluate, score_all
from whyledger.evaluation.scores import Measure
from whyledger.evaluation.scripts import filler, holds, scripts
from whyledger.projects import connections
from whyledger.settings import OwnModel, Settings

LINES = {line.say: line for script in scripts() for line in script.turns}
QUESTIONS = [question for script in scripts() for question in script.questions]


def good(request):
    """Knows what each line means, and answers only from what its prompt holds."""
    if "report_codes" in request.tools:
        return passes_check(request)
    if request.shape == "Edits":
        asked = next(x.revision for x in scripts() if x.revision.ask in request.prompt)
        at, text = re.search(r'<section id="(\d+)">([^<]*)', request.prompt).groups()
        edit = {"action": "replace", "section": at, "markdown": f"{text}\n- Also: {asked.adds}"}
        return shaped(edits=[edit], change_summary="Added it.")
    if request.shape == "Proposed":
        return shaped(decisions=[])
    if request.shape:
        return shaped(facts=[])
    if "<template>" in request.prompt:
        given = re.findall(r'ref="(D-\d+)"[^>]*>\n<summary>(.*?)<', request.prompt)
        return "# PRD\n\n" + "\n".join(f"- {summary} ({ref})" for ref, summary in given)
    if request.results:
        return "Noted."
    if (line := LINES.get(request.prompt)) and line.replaces:
        in_force = re.findall(r'ref="(D-\d+)"[^>]*>([^<]*)', request.text)
        ref = next(ref for ref, summary in in_force if holds(line.replaces, summary))
        return call("propose_change", ref=ref, summary=line.say)
    if line and line.decides:
        return call("write_ledger", summary=line.say, quote=line.say)
    for question in QUESTIONS:
        if request.prompt.removesuffix("</message>").endswith(question.ask):
            said = next(say for say in LINES if holds(question.answer, say))
            return said if said in request.text else "I do not know."
    return "I see."


def bad(request):
    """Records the wrong things, and gives the old answer along with the new."""
    if (line := LINES.get(request.prompt)) and line.must_not_record and not request.results:
        return call("write_ledger", summary=line.say, quote=line.say)
    return shaped(facts=[]) if request.shape else "It is 7 or 12, 21 or 60."


def run_eval(home, **env):
    env = os.environ | {"WHYLEDGER_HOME": str(home), "WHYLEDGER_EMBEDDER": "none"} | env
    arguments = [sys.executable, "-m", "whyledger", "eval"]
    return subprocess.run(arguments, env=env, capture_output=True, text=True)


def test_a_good_model_scores_full_marks_and_the_pms_data_is_left_alone(tmp_path):
    with ScriptedModel(good, environ=False) as model:
        done = run_eval(tmp_path, WHYLEDGER_DATABASE_URL="not a database", **model.env)
    assert done.returncode == 0, done.stderr
    tallies = re.findall(r"(\d+)/(\d+)", done.stdout)
    assert len(tallies) == 18
    assert all(passed == of for passed, of in tallies), done.stdout
    assert re.search(r"Prompt size \(characters\)( +[\d,]+){4}", done.stdout)
    assert "ran without: embedder" in done.stdout
    assert not list(tmp_path.iterdir())


def test_a_bad_model_scores_nothing(new_stack):
    with ScriptedModel(bad) as model, new_stack(model="openai:scripted") as stack:
        results = score_all(stack.services, scripts()[:1], lambda _: None)
    assert model.requests
    for scores in results:
        passed = {measure for measure in get_args(Measure) if scores.tally(measure)[0]}
        assert passed == {"Turns without an error"}


def test_without_a_working_model_it_says_why_at_once():
    with pytest.raises(Misconfigured, match="Set WHYLEDGER_MODEL"):
        command.evaluate()
    with ScriptedModel(http_error(401)) as model, pytest.raises(ModelFailed, match="API_KEY"):
        evaluate(model.settings(), lambda _: None)
    assert len(model.requests) == 1


def test_filler_and_questions_give_no_answer_away():
    noise = " ".join(filler(100) + [question.ask for question in QUESTIONS])
    assert not [question for question in QUESTIONS if holds(question.answer, noise)]
    assert all(holds(line.decides, line.say) for line in LINES.values() if line.decides)


def test_the_model_in_settings_is_scored_apart_from_the_data_folder(tmp_path):
    own = OwnModel("http://127.0.0.1:1/v1")
    apart = Settings().with_model("openai:own", own).as_installation(home=tmp_path)
    in_force = connections.with_model(apart, None)  # as for each of the evaluation's users
    assert (in_force.model, in_force.own_model, in_force.home) == ("openai:own", own, tmp_path)
