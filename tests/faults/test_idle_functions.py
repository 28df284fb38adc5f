"""A function in a VPC that has idled for weeks refuses its next call."""

from tests.support.main_job import drafted
from whyledger.workflows.functions import FUNCTIONS

NotReady = type("Lambda.ResourceNotReadyException", (Exception,), {})


def test_a_draft_waits_for_a_function_that_is_not_ready(new_stack, monkeypatch):
    write, refusals = FUNCTIONS["write"], [NotReady()]

    def waking(services, event):
        if refusals:
            raise refusals.pop()
        return write(services, event)

    monkeypatch.setitem(FUNCTIONS, "write", waking)
    with new_stack() as stack:
        pm = stack.pm()
        draft = drafted(pm, pm.session(), "/draft prd Alerts")
    assert (draft["status"], draft["error"], refusals) == ("review", None, [])
