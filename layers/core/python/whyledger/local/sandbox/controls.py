"""Routes that set the sandbox's traps."""

from typing import Any

from whyledger.local.sandbox.calls import Call, Routes
from whyledger.local.sandbox.site import Behaviour, Fault


def _behave(call: Call) -> Any:
    changes = call.body(Behaviour).model_dump(exclude_unset=True)
    call.site.behaviour = call.site.behaviour.model_copy(update=changes)
    return call.site.behaviour.model_dump()


def _reset(call: Call) -> None:
    call.site.behaviour, call.site.faults = Behaviour(), []


def _add_folder(call: Call) -> Any:
    call.site.content.folders.append(folder_id := call.site.content.new_id())
    return {"id": folder_id}


ROUTES: Routes = {
    "GET /sandbox/content": lambda call: call.site.content.model_dump(),
    "POST /sandbox/behaviour": _behave,
    "POST /sandbox/faults": lambda call: call.site.faults.append(call.body(Fault)),
    "POST /sandbox/reset": _reset,
    "POST /sandbox/folders": _add_folder,
}
