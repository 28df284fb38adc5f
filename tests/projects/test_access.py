"""A project's data is reached only through `Access`."""

import ast
from pathlib import Path

import pytest

import whyledger

PACKAGE = Path(whyledger.__file__).parent
STORES = """ledger/decisions ledger/decision_log ledger/questions ledger/project_ledger
    artifacts/store artifacts/versions artifacts/reviews artifacts/basis artifacts/origins
    publishing/publications publishing/attempts publishing/target_checks""".split()  # noqa: SIM905
# Each of these holds an `Access`, or was read or made with one.
PROOFS = ("Access", "Actor", "Change", "ArtifactRow", "Row", "Attempt", "Session")
GRANTS = ("access_to", "get_for")


def test_only_one_function_grants_access():
    makers = [
        path.relative_to(PACKAGE).as_posix()
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == "Access"
    ]
    assert makers == ["projects/access.py"]


@pytest.mark.parametrize("store", STORES)
def test_no_store_can_be_called_without_access(store):
    for node in ast.parse((PACKAGE / f"{store}.py").read_text()).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith(("_", *GRANTS)):
            types = {
                name.id
                for argument in node.args.args
                for name in ast.walk(argument.annotation)
                if isinstance(name, ast.Name)
            }
            assert "Tx" not in types or types & set(PROOFS), node.name
