"""How long the API function takes to import, against the libraries that it cannot do without."""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.measure import report

ROUNDS = 21
LAMBDAS = Path(__file__).parents[1] / "lambdas"
PACKAGES = LAMBDAS.parent / "layers/core/python"
LIBRARIES = """
import boto3, psycopg
from pydantic import BaseModel
from aws_lambda_powertools.event_handler import APIGatewayRestResolver
"""
HANDLER = "import api"
FIRST_ANSWER = f"""{HANDLER}
from types import SimpleNamespace
event = dict(path="/health", httpMethod="GET", requestContext=dict())
assert api.handler(event, SimpleNamespace(aws_request_id="1"))["statusCode"] == 200
"""
# Health opens no connection and calls no service, but its clients are made as they are on AWS.
DATABASE = {
    "host": "/unused",
    "port": 5432,
    "name": "-",
    "user": "-",
    "connections": 1,
    "wait_seconds": 1,
}
ENVIRONMENT = {
    "WHYLEDGER_EMBEDDER": "bedrock:amazon.titan-embed-text-v2:0",
    "WHYLEDGER_AWS_DATABASE": json.dumps(DATABASE),
    "WHYLEDGER_AWS_MACHINES": json.dumps({"revision": "unused"}),
    "PYDANTIC_DISABLE_PLUGINS": "1",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ACCESS_KEY_ID": "unused",
    "AWS_SECRET_ACCESS_KEY": "unused",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def milliseconds(code: str) -> float:
    """In a new interpreter, whose own start is left out."""
    timed = f"import time\nstart = time.perf_counter()\n{code}\nprint(time.perf_counter() - start)"
    done = subprocess.run(
        [sys.executable, "-c", timed],
        cwd=LAMBDAS,
        env={"PATH": os.environ["PATH"], "PYTHONPATH": str(PACKAGES), **ENVIRONMENT},
        stdout=subprocess.PIPE,
        check=True,
    )
    return float(done.stdout) * 1000


def main() -> None:
    # They take turns, and the first round only fills the caches.
    codes = (HANDLER, LIBRARIES, FIRST_ANSWER)
    rounds = [list(map(milliseconds, codes)) for _ in range(ROUNDS + 1)]
    handler, libraries, answer = zip(*rounds[1:], strict=True)
    for what, times, target in (
        ("API handler's import / its libraries'", handler, 1.5),
        ("The same with its first answer", answer, None),
    ):
        ratio = median(own / base for own, base in zip(times, libraries, strict=True))
        detail = f"{median(times):.0f} ms against {median(libraries):.0f} ms"
        report(what, ratio, detail, at_most=target)


if __name__ == "__main__":
    main()
