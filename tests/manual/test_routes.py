"""Every route that the manual promises is one that the API has."""

import re

from tests.support.manual import ROOT
from whyledger.api.app import Resolver
from whyledger.api.openapi import describe


def unnamed(path):
    return re.sub(r"\{\w+\}", "{}", path)


def test_each_route_in_the_tables_exists_with_its_methods():
    """A row shortens later paths to their ends, which keep the last methods named."""
    routes = [
        (method.upper(), unnamed(path))
        for path, operations in describe(Resolver())["paths"].items()
        for method in operations
    ]
    cells = re.findall(r"^\| (`[A-Z].*?) \|", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    named = [
        each
        for cell in cells
        for each in re.findall(r"((?:[A-Z]+(?:`/`| ))*)…?(/[\w{][^`?]*)", cell)
    ]
    assert len(named) > 100
    missing, methods = [], []
    for given, path in named:
        methods = re.findall("[A-Z]+", given) or methods
        has = {method for method, whole in routes if whole.endswith(unnamed(path))}
        missing += [f"{method} {path}" for method in methods if method not in has]
    assert missing == []
