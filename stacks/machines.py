"""The state machines, from the files that a laptop runs."""

import json
import re
from collections.abc import Mapping
from typing import get_args

from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_stepfunctions as sfn

from stacks.base import EnvironmentStack
from stacks.bundles import ROOT
from whyledger.ledger.runs import Machine


def add_machines(
    stack: EnvironmentStack, functions: Mapping[str, lambda_.Function]
) -> dict[str, sfn.StateMachine]:
    machines = {}
    for name in get_args(Machine):
        definition = _definition(name)
        called = {each: functions[each] for each in re.findall(r"\$\{(\w+)\}", definition)}
        machines[name] = machine = sfn.StateMachine(
            stack,
            f"{name.title()}Machine",
            state_machine_name=f"{stack.chosen.prefix}-{name}",
            definition_body=sfn.DefinitionBody.from_string(definition),
            definition_substitutions={each: f.function_name for each, f in called.items()},
            # Without the executions' data, which holds task tokens.
            logs=sfn.LogOptions(
                destination=stack.log_group(f"{name.title()}Machine"),
                level=sfn.LogLevel.ALL,
                include_execution_data=False,
            ),
            tracing_enabled=True,
        )
        for function in called.values():
            function.grant_invoke(machine)
    return machines


def longest_task(function: str) -> int:
    """A function's timeout: that of the longest task that calls it, short of a wait for the PM."""
    states = [
        state
        for name in get_args(Machine)
        for state in json.loads(_definition(name))["States"].values()
        if state.get("Resource", "").endswith(":invoke")
        and state["Parameters"]["FunctionName"] == f"${{{function}}}"
    ]
    return max((int(state["TimeoutSeconds"]) for state in states), default=60)


def _definition(machine: str) -> str:
    return (ROOT / f"statemachines/{machine}.asl.json").read_text("utf-8")
