"""The recorded working day, replayed against today's product."""

from benchmarks import day
from tests.support.scripted_model import ScriptedModel


def test_the_day_takes_few_clicks_and_every_stated_reason_is_recorded(new_stack):
    model = day.recorded_model()
    with ScriptedModel(model) as server, new_stack(model=server.env["WHYLEDGER_MODEL"]) as stack:
        outcome = day.play(stack.pm(), model)
    assert [turn["error"] for turn in outcome.turns if turn["error"]] == []
    assert outcome.clicks <= 4
    assert (outcome.decisions[False], outcome.reasons[False], outcome.unstated) == (0, 0, 0)
    (prd,) = outcome.documents
    assert (prd["status"], prd["version"], prd["stale"]) == ("review", 2, [])
