"""The functions that the state machines call, by the names that their definitions use."""

from whyledger.workflows import checkpoints, promotion, publish, revision
from whyledger.workflows.steps import Function

FUNCTIONS: dict[str, Function] = {
    "revision": revision.handle,
    "write": revision.handle_writing,
    "publish": publish.handle,
    "promotion": promotion.handle,
    "snapshot": checkpoints.snapshot,
    "ledger_write": checkpoints.ledger_write,
}
