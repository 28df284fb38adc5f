"""A deployment on loopback: every function and runtime in its own process, from its own bundle.

A process gets its template's variables, and what AWS would add: a region and credentials. Its
access key is its name, which is how one endpoint for all services knows who calls what.
"""

import json
import re
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import boto3
import jwt
from botocore import xform_name
from botocore.config import Config
from botocore.exceptions import ClientError
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from moto.moto_server.werkzeug_app import create_backend_app
from moto.secretsmanager import secretsmanager_backends
from werkzeug import Response

from tests.support.aws import agentcore, aurora
from tests.support.aws.agentcore import HTTP, AgentCore, serving
from tests.support.aws.templates import ACCOUNT, DATABASE_HOST, REGION, SITE, arn
from tests.support.embedders import WordEmbedder
from tests.support.pm import PM
from whyledger.local.interpreter import interpreter
from whyledger.local.loopback import listen, url_of


class FunctionError(Exception):
    pass


class Cloud:
    def __init__(self, templates, folder, model_url):
        self.templates, self.folder, self._model_url = templates, folder, model_url
        self.agentcore = AgentCore()
        self.calls = set()
        """(caller, IAM action, resource)"""
        self.urls, self.invoked, self.counts = {}, set(), Counter()
        self._moto_secrets = create_backend_app("secretsmanager")
        self._moto_kms = create_backend_app("kms")
        self._machines, self._background = {}, []
        self._pool_key = rsa.generate_private_key(65537, 2048)

    def invoke(self, name, event):
        self.invoked.add(name)
        answer = HTTP.post(self.urls[name], json=event)
        if not answer.is_success:
            raise type(answer.json()["errorType"], (FunctionError,), {})(answer.text)
        return answer.json()

    def deploy(self, request_type="Create", **more):
        properties = self.templates.only("Schema")
        event = {"RequestType": request_type, "ResourceProperties": properties, **more}
        return self.invoke("migrate", event)

    def run_schedules(self):
        for schedule in self.templates.of("Scheduler::Schedule").values():
            target = schedule["Target"]
            self.invoke(self._function_at(target["Arn"]), json.loads(target["Input"]))

    def pm(self, user_id):
        """The gateway takes a token for the `sub` that Cognito would have found in it."""
        return PM(self.url, user_id, user_id)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def at_rest(self):
        return not any(thread.is_alive() for thread in self._background)

    def gateway(self, request):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        event = {
            "resource": "/api/{proxy+}",
            "path": request.path,
            "httpMethod": request.method,
            "headers": dict(request.headers),
            "multiValueHeaders": {name: [value] for name, value in request.headers},
            "queryStringParameters": request.args.to_dict() or None,
            "multiValueQueryStringParameters": request.args.to_dict(flat=False) or None,
            "pathParameters": {"proxy": request.path.removeprefix("/api/")},
            "requestContext": {"stage": "live", "path": f"/live{request.path}"},
            "body": request.get_data(as_text=True) or None,
            "isBase64Encoded": False,
        }
        if request.path == "/mcp":
            if not (user_id := self.authorized(request.headers.get("Authorization", ""))):
                return Response(status=401)
            event["requestContext"]["authorizer"] = {"principalId": user_id}
        elif token and request.path != "/health":
            event["requestContext"]["authorizer"] = {"claims": {"sub": token}}
        answer = self.invoke("mcp_server" if request.path == "/mcp" else "api", event)
        return Response(answer["body"], answer["statusCode"], answer["multiValueHeaders"])

    def authorized(self, header):
        """Whom the Lambda authorizer lets through, if the gateway calls it at all."""
        authorizers = self.templates.of("ApiGateway::Authorizer").values()
        (own,) = [each for each in authorizers if each["Type"] == "TOKEN"]
        if not re.fullmatch(own["IdentityValidationExpression"], header):
            return None
        method = arn("execute-api", "api/live/POST/mcp")
        event = {"type": "TOKEN", "authorizationToken": header, "methodArn": method}
        answer = self.invoke("authorizer", event)
        (statement,) = answer["policyDocument"]["Statement"]
        assert statement["Resource"] == method
        return answer["principalId"] if statement["Effect"] == "Allow" else None

    def id_token(self, user_id, key=None, **claims):
        pool = self.templates.functions["authorizer"].environment["WHYLEDGER_AWS_USER_POOL"]
        usual = {"iss": f"{self.endpoint}/{pool}", "aud": "page", "token_use": "id"}
        claims = usual | {"sub": user_id, "exp": int(time.time()) + 3600} | claims
        return jwt.encode(claims, key or self._pool_key, "RS256", {"kid": "1"})

    def _endpoint(self, request):
        if request.path.endswith("/.well-known/jwks.json"):
            key = RSAAlgorithm.to_jwk(self._pool_key.public_key(), as_dict=True)
            return Response(
                json.dumps({"keys": [key | {"kid": "1", "alg": "RS256", "use": "sig"}]})
            )
        scope = re.search(
            r"Credential=(\w+)/\d+/[\w-]+/([\w-]+)/", request.headers["Authorization"]
        )
        caller, service = scope.groups()
        self.counts[caller] += 1

        def note(action, *resources):
            if caller in self.urls:
                self.calls.update((caller, f"{service}:{action}", each) for each in resources)

        return getattr(self, f"_{service.replace('-', '_')}")(request, note)

    def _bedrock_agentcore(self, request, note):
        operation, params = agentcore.parse(request)
        if runtime := params.get("agentRuntimeArn"):
            note(operation.name, runtime, f"{runtime}/runtime-endpoint/DEFAULT")
        else:
            note(operation.name, arn("bedrock-agentcore", f"memory/{params['memoryId']}"))
        return self.agentcore(request)

    def _bedrock(self, request, note):
        _, _, model, verb = request.path.split("/")
        resources = [f"arn:aws:bedrock:{REGION}::foundation-model/{model}"]
        if model.startswith("us."):
            anywhere = f"arn:aws:bedrock:us-west-2::foundation-model/{model.removeprefix('us.')}"
            resources = [arn("bedrock", f"inference-profile/{model}"), anywhere]
        actions = {"invoke": "InvokeModel", "converse-stream": "InvokeModelWithResponseStream"}
        note(actions.get(verb, verb), *resources)
        if verb == "invoke":
            (vector,) = WordEmbedder().embed([json.loads(request.data)["inputText"]])
            return Response(json.dumps({"embedding": vector}))
        headers = {"Authorization": request.headers["Authorization"]}
        answer = HTTP.post(self._model_url + request.path, content=request.data, headers=headers)
        kept = {k: v for k, v in answer.headers.items() if k.startswith(("x-amzn", "content-type"))}
        return Response(answer.content, answer.status_code, kept)

    def _states(self, request, note):
        operation, params = request.headers["X-Amz-Target"].split(".")[1], json.loads(request.data)
        # A token does not say which machine issued it, so the right is needed on all of them.
        machine = params.get("stateMachineArn")
        note(operation, *([machine] if machine else self._machines))
        try:
            answer = getattr(interpreter().client, xform_name(operation))(**params)
        except ClientError as error:
            return Response(json.dumps({"__type": error.response["Error"]["Code"]}), 400)
        return Response(json.dumps(answer, default=lambda date: date.timestamp()))

    def _secretsmanager(self, request, note):
        note(
            request.headers["X-Amz-Target"].split(".")[1], json.loads(request.data).get("SecretId")
        )
        return Response.from_app(
            self._moto_secrets, request.environ | {"wsgi.input": BytesIO(request.data)}
        )

    def _kms(self, request, note):
        params = json.loads(request.data)
        if "KeyId" in params:  # the template's key stands for the one that moto made
            note(request.headers["X-Amz-Target"].split(".")[1], params["KeyId"])
            params["KeyId"] = self._key_id
        body = json.dumps(params).encode()
        sent = {"wsgi.input": BytesIO(body), "CONTENT_LENGTH": str(len(body))}
        return Response.from_app(self._moto_kms, request.environ | sent)

    def _lambda(self, request, note):
        function = unquote(request.path.split("/")[3])
        note("InvokeFunction", function)
        assert request.headers["X-Amz-Invocation-Type"] == "Event"
        call = (self._function_at(function), json.loads(request.data))
        thread = threading.Thread(target=self.invoke, args=call, daemon=True)
        thread.start()
        self._background.append(thread)
        return Response(status=202)

    def _signed_in(self, caller, user):
        (cluster,) = self.templates.of("RDS::DBCluster")
        self.calls.add((caller, "rds-db:connect", arn("rds-db", f"dbuser:{cluster}/{user}")))

    def _function_at(self, function_arn):
        parts = self.templates.functions.values()
        (name,) = [p.name for p in parts if self.templates.value_of(p.id, "Arn") == function_arn]
        return name

    def _create_secrets(self, endpoint):
        self.secrets = boto3.client(
            "secretsmanager", endpoint_url=endpoint, config=Config(proxies={})
        )
        self.kms = boto3.client("kms", endpoint_url=endpoint, config=Config(proxies={}))
        self._key_id = self.kms.create_key()["KeyMetadata"]["KeyId"]
        owner = json.dumps({"username": aurora.OWNER, "password": aurora.PASSWORD})
        for name, secret in self.templates.of("SecretsManager::Secret").items():
            self.secrets.create_secret(Name=name, SecretString=secret.get("SecretString", owner))
            secretsmanager_backends[ACCOUNT][REGION].secrets[name].arn = self.templates.value_of(
                name
            )

    def _create_machines(self, stack):
        moto = interpreter()
        for machine in self.templates.of("StepFunctions::StateMachine").values():
            definition, role = machine["DefinitionString"], machine["RoleArn"]
            for name, function in machine["DefinitionSubstitutions"].items():
                definition = definition.replace(f"${{{name}}}", function)
                moto.functions[function] = lambda event, name=name: self.invoke(name, event)
                stack.callback(moto.functions.pop, function, None)
            created = moto.client.create_state_machine(
                name=machine["StateMachineName"], definition=definition, roleArn=role
            )
            self._machines[created["stateMachineArn"]] = machine

    def _code(self, part):
        """The entry point, and the folders that the platform puts on the path."""
        asset, properties = self.templates.asset, part.properties
        if "Handler" not in properties:
            code = properties["AgentRuntimeArtifact"]["CodeConfiguration"]
            return *code["EntryPoint"], asset(code["Code"]["S3"]["Prefix"])
        layers = self.templates.of("Lambda::LayerVersion")
        folders = [
            asset(layers[each]["Content"]["S3Key"]) / "python" for each in properties["Layers"]
        ]
        return properties["Handler"], asset(properties["Code"]["S3Key"]), *folders

    def _start(self, stack, part, endpoint, addresses):
        environment = dict(part.environment)
        for deployed, here in addresses.items():
            environment = {
                name: value.replace(deployed, here) for name, value in environment.items()
            }
        if part.name in self.templates.functions:
            environment["AWS_DEFAULT_REGION"] = REGION
        environment |= {
            "AWS_REGION": REGION,
            "AWS_ACCESS_KEY_ID": part.name,
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
            "HOME": str(self.folder),
        }
        python = [sys.executable, "-I", "-S", "-u", "-X", f"pycache_prefix={self.folder}/bytecode"]
        with listen() as listener, (self.folder / f"{part.name}.log").open("w") as log:
            host = [Path(__file__).with_name("host.py"), str(listener.fileno()), *self._code(part)]
            process = subprocess.Popen(
                [*python, *host],
                env=environment,
                cwd=self.folder,
                pass_fds=[listener.fileno()],
                stdout=log,
                stderr=log,
            )
            self.urls[part.name] = url_of(listener)
        stack.callback(process.wait)
        stack.callback(process.kill)


@contextmanager
def running(templates, folder, postgres, *, model_url, site_url):
    cloud = Cloud(templates, folder, model_url)
    aurora.create_database(postgres, templates.only("RDS::DBCluster")["DatabaseName"])
    with ExitStack() as stack:
        keys = [templates.folder.with_name(f"aurora.{kind}") for kind in ("crt", "key")]
        port = stack.enter_context(aurora.sign_in(postgres, cloud._signed_in, *keys))
        addresses = {DATABASE_HOST: "127.0.0.1", '"port":5432': f'"port":{port}', SITE: site_url}
        cloud.endpoint = endpoint = stack.enter_context(serving(cloud._endpoint))
        cloud._create_secrets(endpoint)
        cloud.url = stack.enter_context(serving(cloud.gateway))
        # The first two alone, so that the others find most of their bytecode compiled.
        parts = sorted(templates.parts.values(), key=lambda p: p.name not in ("api", "jira"))
        for part in parts:
            cloud._start(stack, part, endpoint, addresses)
            if part.name == "jira":
                HTTP.get(cloud.urls["jira"] + "/ping")
        for name, part in templates.runtimes.items():
            path = "/invocations" if part.properties["ProtocolConfiguration"] == "HTTP" else "/"
            runtime = templates.value_of(part.id, "AgentRuntimeArn")
            cloud.agentcore.runtimes[runtime] = cloud.urls[name] + path
        cloud._create_machines(stack)
        yield cloud
