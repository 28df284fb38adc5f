"""The state machines on a laptop, from the files that are deployed to AWS."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import get_args
from uuid import uuid4

from whyledger.ledger.runs import Machine
from whyledger.local.interpreter import Handler, interpreter

_ROLE = "arn:aws:iam::123456789012:role/whyledger"


def definition(machine: Machine, functions: Mapping[str, str]) -> str:
    """A machine's ASL with its `${function}` names filled in."""
    package = Path(__file__).parents[1]
    checkout = package.parents[3] / "statemachines" if package.parent.name == "python" else None
    text = ((checkout or package / "statemachines") / f"{machine}.asl.json").read_text("utf-8")
    return re.sub(r"\$\{(\w+)\}", lambda name: functions[name[1]], text)


@contextmanager
def state_machines(functions: Mapping[str, Handler]) -> Iterator[dict[Machine, str]]:
    """Create the machines around `functions`, and yield their ARNs."""
    moto, suffix = interpreter(), uuid4().hex  # a process may hold several sets
    names = {name: f"{name}-{suffix}" for name in functions}
    moto.functions.update({names[name]: handler for name, handler in functions.items()})
    try:
        yield {
            machine: moto.client.create_state_machine(
                name=f"{machine}-{suffix}", definition=definition(machine, names), roleArn=_ROLE
            )["stateMachineArn"]
            for machine in get_args(Machine)
        }
    finally:
        for name in names.values():
            del moto.functions[name]
