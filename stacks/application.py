"""The running parts, and in one place what each of them may use."""

import hashlib

import aws_cdk as cdk
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sqs as sqs
from aws_cdk import custom_resources
from constructs import Construct

from stacks import machines
from stacks.access import Access
from stacks.base import EnvironmentStack, acknowledge
from stacks.bundles import Bundles
from stacks.compute import Compute
from stacks.data import DataStack
from stacks.environment import Environment
from stacks.gateway import Gateway
from stacks.monitoring import Monitoring
from stacks.network import NetworkStack
from stacks.schedules import add_schedules
from whyledger.db import jobs
from whyledger.db.migrate import MIGRATIONS
from whyledger.errors import Misconfigured
from whyledger.workflows.functions import FUNCTIONS

_USABLE_CONNECTIONS = 0.8
"""The rest are for Aurora itself, an operator, and functions that have just been replaced."""
_WAKING_SECONDS = 45


class ApplicationStack(EnvironmentStack):
    def __init__(
        self,
        scope: Construct,
        chosen: Environment,
        network: NetworkStack,
        data: DataStack,
        bundles: Bundles,
    ) -> None:
        super().__init__(scope, chosen, "app")
        self._data = data
        self._compute = compute = Compute(self, network, bundles)
        self._dead_letters = sqs.Queue(
            self, "DeadLetters", enforce_ssl=True, retention_period=cdk.Duration.days(14)
        )
        acknowledge(self._dead_letters, "SQS3", "This is the dead-letter queue.")
        # A runtime session keeps the code and settings that it started with, so these get new ones.
        release = hashlib.sha256(f"{bundles.agents.name} {chosen}".encode()).hexdigest()[:32]
        self._sessions = [f"{release}-{number}" for number in range(chosen.orchestrators)]

        schema = self._migrations()
        self._agents()
        self._steps()
        self._background()
        self._mcp()
        api = self._reaching_orchestrator("api").inviting().tokens("Encrypt").database(2).embedder()
        compute.function(api, seconds=29, concurrency=chosen.api_concurrency)
        for name, part in (compute.functions | compute.runtimes).items():
            if name != "migrate":
                part.node.add_dependency(schema)
        self._require_enough_connections()

        self.api = Gateway(self, compute.functions, data.users).api
        state_machines = machines.add_machines(self, compute.functions)
        add_schedules(self, compute.functions, self._dead_letters)
        Monitoring(
            self, self.api, compute.functions, state_machines, self._dead_letters, data.cluster
        )

    def _migrations(self) -> cdk.CustomResource:
        access = self._function("migrate").database_as_owner()
        function = self._compute.function(access, seconds=840, concurrency=1)
        log_group = self.log_group("Provider")
        role = iam.Role(
            self, "ProviderRole", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com")
        )
        log_group.grant_write(role)
        provider = custom_resources.Provider(
            self,
            "Provider",
            on_event_handler=function,
            framework_on_event_role=role,
            log_group=log_group,
        )
        scripts = sorted(MIGRATIONS.glob("*.sql"))
        digest = hashlib.sha256(b"".join(script.read_bytes() for script in scripts)).hexdigest()
        return cdk.CustomResource(
            self,
            "Schema",
            service_token=provider.service_token,
            resource_type="Custom::Schema",
            properties={
                "Latest": scripts[-1].stem,
                "Digest": digest,
                "Cluster": self._data.cluster.cluster_resource_identifier,
            },
        )

    def _agents(self) -> None:
        compute, data = self._compute, self._data
        research = compute.runtime(self._runtime("research").model().secret(data.research))
        for writer in ("confluence", "jira"):
            compute.runtime(self._runtime(writer).model().secret(data.atlassian).tokens("Decrypt"))
        orchestrator = self._runtime("orchestrator").database(10).model().embedder()
        orchestrator.runtimes(research=research).machines().functions("mirror")
        # Twice over, because the session that each replaces is still finishing its turns.
        compute.runtime(orchestrator, machines=2 * self.chosen.orchestrators)

    def _steps(self) -> None:
        steps = {name: self._function(name).database(2) for name in FUNCTIONS}
        writers = self._writers()
        steps["revision"].machines()
        steps["write"].machines().runtimes(**writers).embedder()
        steps["publish"].machines().runtimes(**writers)
        steps["promotion"].machines().model().embedder().functions("mirror", "memory")
        for name, access in steps.items():
            self._compute.function(
                access,
                seconds=machines.longest_task(name),
                concurrency=self.chosen.step_concurrency,
            )

    def _background(self) -> None:
        many = self.chosen.step_concurrency
        site_jobs = self._function("site_jobs").runtimes(**self._writers()).machines()
        for access, seconds, concurrency in (
            (self._reaching_orchestrator("sweep"), 300, 1),
            (self._function("memory").model().embedder(), 900, many),
            (self._function("jobs").functions("memory"), jobs.RUN_SECONDS, many),
            (site_jobs.functions("memory"), jobs.RUN_SECONDS, many),
            (self._function("mirror").agentcore_memory(), 300, many),
        ):
            self._compute.function(
                access.database(3, wait_seconds=_WAKING_SECONDS),
                seconds=seconds,
                concurrency=concurrency,
                dead_letters=self._dead_letters,
            )

    def _mcp(self) -> None:
        authorizer = self._function("authorizer").database(1)
        authorizer.tell(user_pool=self._data.users.user_pool_id)
        server = self._function("mcp_server").database(2).embedder().functions("mirror", "memory")
        for access in (authorizer, server):
            self._compute.function(
                access.agents_libraries(), seconds=29, concurrency=self.chosen.step_concurrency
            )

    def _writers(self) -> dict[str, agentcore.Runtime]:
        return {name: self._compute.runtimes[name] for name in ("confluence", "jira")}

    def _reaching_orchestrator(self, name: str) -> Access:
        access = self._function(name).machines().functions("mirror", "memory", "jobs", "site_jobs")
        access.runtimes(orchestrator=self._compute.runtimes["orchestrator"])
        return access.tell(orchestrator_sessions=self._sessions)

    def _function(self, name: str) -> Access:
        return Access(self, self._data, name, iam.ServicePrincipal("lambda.amazonaws.com"))

    def _runtime(self, name: str) -> Access:
        return Access(self, self._data, name, self.agentcore_service())

    def _require_enough_connections(self) -> None:
        needed, usable = self._compute.connections, self.chosen.connections * _USABLE_CONNECTIONS
        if self.chosen.reserve_concurrency and needed > usable:
            raise Misconfigured(
                f"{self.chosen.name}: this concurrency could open {needed} database connections, "
                f"and max_acu {self.chosen.max_acu:g} leaves {usable:.0f}. Raise max_acu, or lower "
                "api_concurrency, step_concurrency or orchestrators."
            )
