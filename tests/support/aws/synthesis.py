"""Build the bundles for this machine, and synthesize both environments around them.

Beside the authorities of RDS, the bundles trust `aurora.crt`, which the stand-in presents.
"""

import json
import platform
import sys
from contextlib import suppress
from pathlib import Path

from aws_cdk import Stack
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from werkzeug.serving import make_ssl_devcert

from stacks import bundles, deployment, environment
from stacks.application import ApplicationStack
from stacks.data import DataStack
from stacks.network import NetworkStack
from tests.support.aws.templates import SITE
from whyledger.errors import Misconfigured


def main(folder):
    page = folder / "page"
    page.mkdir(exist_ok=True)
    (page / "index.html").write_text("<!doctype html>")
    system = "apple-darwin" if sys.platform == "darwin" else "manylinux_2_28"
    here = bundles.Target(
        f"{platform.machine().replace('arm64', 'aarch64')}-{system}",
        "{}.{}".format(*sys.version_info),
        compile=False,
    )
    built = bundles.build(here, folder / "bundles", page)
    certificate, _ = make_ssl_devcert(str(folder / "aurora"), cn="127.0.0.1")
    for authorities in folder.glob("bundles/**/rds-authorities.pem"):
        authorities.write_text(authorities.read_text() + Path(certificate).read_text())
    entries = json.loads((bundles.ROOT / "cdk.json").read_text())["context"]["environments"]
    entries["dev"]["settings"]["WHYLEDGER_ATLASSIAN_SITE"] = SITE
    entries["prod"]["invite_domains"] = ["Example.com"]
    for name in ("dev", "prod"):
        context = {"env": name, "environments": entries, "aws:cdk:disable-asset-staging": True}
        app = deployment.new_app(folder / name, **context)
        deployment.add_stacks(app, environment.chosen(app.node.try_get_context), built)
        app.synth()
        # With staging off, the CDK keeps no copy of a file that it wrote itself.
        web = app.node.find_child(f"whyledger-{name}-web")
        (folder / name / "config.json").write_text(json.dumps(web.resolve(web.config)))

    # Loading the CDK is slow, so what it must refuse is tried while it is loaded.
    app = deployment.new_app(folder / "careless")
    role = iam.Role(Stack(app, "Careless"), "Role", assumed_by=iam.AccountRootPrincipal())
    role.add_to_policy(iam.PolicyStatement(actions=["xray:Put", "s3:GetObject"], resources=["*"]))
    deployment.add_checks(app)
    with suppress(RuntimeError):
        app.synth()
    entries["dev"]["disposable"] = True
    app = deployment.new_app(folder / "disposable", environments=entries)
    chosen = environment.chosen(app.node.try_get_context)
    DataStack(app, chosen, NetworkStack(app, chosen))
    deployment.add_checks(app)
    app.synth()
    entries["dev"]["api_concurrency"] = 500
    app = deployment.new_app(folder / "greedy", environments=entries)
    try:
        deployment.add_stacks(app, environment.chosen(app.node.try_get_context), built)
    except Misconfigured as error:
        (folder / "greedy.txt").write_text(error.detail)
    entries["dev"]["reserve_concurrency"] = False
    app = deployment.new_app(folder / "unreserved", environments=entries)
    chosen = environment.chosen(app.node.try_get_context)
    network = NetworkStack(app, chosen)
    stack = ApplicationStack(app, chosen, network, DataStack(app, chosen, network), built)
    functions = [each for each in stack.node.children if isinstance(each, lambda_.Function)]
    reserved = {x.node.id: x.node.default_child.reserved_concurrent_executions for x in functions}
    (folder / "unreserved.json").write_text(json.dumps(reserved))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
