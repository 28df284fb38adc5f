"""A project's data is reached only through `Access`, and each role can do what it should."""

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


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("viewer", 1), ("reviewer", 2), ("editor", 5), ("owner", 7), (None, 0)],
)
def test_a_role_can_do_what_the_ones_below_it_can(stack, pm, role, allowed):
    decision = pm.post("/api/decisions", project="Shop", summary="Push only")
    page, member = pm.document("Push (D-1)."), stack.pm()
    project, path = page["project_id"], f"/api/artifacts/{page['artifact_id']}"
    if role:
        with stack.services.db.autocommit() as tx:
            sql = "INSERT INTO project_members VALUES (%s, %s, %s)"
            tx.run(sql, (project, member.user_id, role))
    calls = [
        ("GET", path, None),
        ("POST", f"{path}/review", {"action": "approve"}),
        ("PUT", path, {"content": "SMS"}),
        ("POST", f"/api/decisions/{decision['decision_id']}/retract", {}),
        ("POST", "/api/decisions", {"project": project, "summary": "SMS"}),
        ("PUT", f"/api/projects/{project}", {"name": "Store"}),
        ("DELETE", f"/api/projects/{project}?confirm=true", None),
    ]
    for number, (method, url, body) in enumerate(calls):
        refusal = None if number < allowed else 403 if role else 404
        answer = member.call(method, url, refusal, json=body)
        if not refusal and url == "/api/decisions":
            assert answer["recorded_by"] == member.user_id
