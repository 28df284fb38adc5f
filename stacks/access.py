"""What one function or runtime may use.

Each method both grants a thing and names it in the environment, so the two cannot drift apart.
"""

from typing import Any, Literal, Self, get_args

from aws_cdk import ArnFormat
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_iam as iam
from aws_cdk import aws_secretsmanager as secretsmanager

from stacks import bedrock
from stacks.base import EnvironmentStack
from stacks.data import APPLICATION_ROLE, DATABASE_NAME, OWNER_ROLE, DataStack
from stacks.network import POSTGRES_PORT
from whyledger.ledger.runs import Machine

_MEMORY_ACTIONS = (
    "BatchCreateMemoryRecords",
    "BatchDeleteMemoryRecords",
    "CreateEvent",
    "DeleteEvent",
    "ListEvents",
    "ListMemoryRecords",
    "RetrieveMemoryRecords",
)


class Access:
    def __init__(
        self, stack: EnvironmentStack, data: DataStack, name: str, service: iam.IPrincipal
    ) -> None:
        self._stack, self._data, self._chosen = stack, data, stack.chosen
        self._told: dict[str, Any] = {}
        self.name = name
        self.title = name.title().replace("_", "")
        self.role = iam.Role(stack, f"{self.title}Role", assumed_by=service)
        self.connections = 0
        self.needs_agents_layer = False

    @property
    def environment(self) -> dict[str, str]:
        told = {
            f"WHYLEDGER_AWS_{name.upper()}": (
                value if isinstance(value, str) else self._stack.to_json_string(value)
            )
            for name, value in self._told.items()
            if value
        }
        libraries = {
            "POWERTOOLS_SERVICE_NAME": self._chosen.prefix,
            "PYDANTIC_DISABLE_PLUGINS": "1",  # looking for them reads every package's metadata
        }
        return self._chosen.settings | told | libraries

    def tell(self, **settings: Any) -> Self:
        """Set fields of `AwsSettings`."""
        self._told |= settings
        return self

    def database(self, connections: int, *, wait_seconds: int = 10) -> Self:
        self._data.cluster.grant_connect(self.role, APPLICATION_ROLE)
        return self._locate_database(connections, wait_seconds)

    def database_as_owner(self) -> Self:
        assert self._data.cluster.secret
        self._data.cluster.grant_connect(self.role, OWNER_ROLE)
        return self.secret(self._data.cluster.secret)._locate_database(1, 45)

    def secret(self, secret: secretsmanager.ISecret) -> Self:
        self._allow(["secretsmanager:GetSecretValue"], [secret.secret_arn])
        return self.tell(secret=secret.secret_arn)

    def inviting(self) -> Self:
        if domains := self._chosen.invite_domains:
            self._allow(["cognito-idp:AdminCreateUser"], [self._data.users.user_pool_arn])
            self.tell(user_pool=self._data.users.user_pool_id, invite_domains=domains)
        return self

    def tokens(self, action: Literal["Encrypt", "Decrypt"]) -> Self:
        """People's own Atlassian tokens. No role may do both."""
        self._allow([f"kms:{action}"], [self._data.token_key.key_arn])
        return self.tell(token_key=self._data.token_key.key_arn)

    def model(self) -> Self:
        return self.agents_libraries()._bedrock("WHYLEDGER_MODEL", streaming=True)

    def agents_libraries(self) -> Self:
        """Strands and `mcp`, which the shared layer leaves out."""
        self.needs_agents_layer = True
        return self

    def embedder(self) -> Self:
        return self._bedrock("WHYLEDGER_EMBEDDER", streaming=False)

    def runtimes(self, **runtimes: agentcore.Runtime) -> Self:
        arns = {name: runtime.agent_runtime_arn for name, runtime in runtimes.items()}
        endpoints = [f"{arn}/runtime-endpoint/DEFAULT" for arn in arns.values()]
        self._allow(["bedrock-agentcore:InvokeAgentRuntime"], [*arns.values(), *endpoints])
        return self.tell(runtimes=arns)

    def machines(self) -> Self:
        """By name, since the machines call the functions that start them."""
        arns = {name: self._named("states", "stateMachine", name) for name in get_args(Machine)}
        self._allow(["states:StartExecution", "states:SendTaskSuccess"], list(arns.values()))
        return self.tell(machines=arns)

    def functions(self, *names: str) -> Self:
        arns = {name: self._named("lambda", "function", name) for name in names}
        self._allow(["lambda:InvokeFunction"], list(arns.values()))
        return self.tell(functions=arns)

    def agentcore_memory(self) -> Self:
        memory = self._data.memory
        self._allow([f"bedrock-agentcore:{a}" for a in _MEMORY_ACTIONS], [memory.attr_memory_arn])
        return self.tell(memory_id=memory.attr_memory_id, memory_prefix=self._chosen.memory_prefix)

    def _locate_database(self, connections: int, wait_seconds: int) -> Self:
        self.connections = connections
        return self.tell(
            database={
                "host": self._data.cluster.cluster_endpoint.hostname,
                "port": POSTGRES_PORT,
                "name": DATABASE_NAME,
                "user": APPLICATION_ROLE,
                "connections": connections,
                "wait_seconds": wait_seconds,
            }
        )

    def _bedrock(self, setting: str, *, streaming: bool) -> Self:
        if model_id := self._chosen.bedrock_id(setting):
            self.role.add_to_policy(bedrock.invoking(self._stack, model_id, streaming=streaming))
        return self

    def _named(self, service: str, resource: str, name: str) -> str:
        return self._stack.format_arn(
            service=service,
            resource=resource,
            resource_name=f"{self._chosen.prefix}-{name}",
            arn_format=ArnFormat.COLON_RESOURCE_NAME,
        )

    def _allow(self, actions: list[str], resources: list[str]) -> None:
        self.role.add_to_policy(iam.PolicyStatement(actions=actions, resources=resources))
