"""How a function or a runtime is made, given what it may use."""

from functools import cached_property

import aws_cdk as cdk
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from aws_cdk import aws_sqs as sqs

from stacks.access import Access
from stacks.base import EnvironmentStack, acknowledge
from stacks.bundles import PYTHON, ROOT, Bundles
from stacks.network import NetworkStack
from whyledger.aws.runtime_calls import SESSION_HOURS

_RUNTIME = lambda_.Runtime(f"python{PYTHON}", lambda_.RuntimeFamily.PYTHON)
_INTERFACES = [
    f"ec2:{action}"
    for action in (
        "AssignPrivateIpAddresses",
        "CreateNetworkInterface",
        "DeleteNetworkInterface",
        "DescribeNetworkInterfaces",
        "DescribeSubnets",
        "UnassignPrivateIpAddresses",
    )
]


class Compute:
    def __init__(self, stack: EnvironmentStack, network: NetworkStack, bundles: Bundles) -> None:
        self._stack, self._network, self._bundles = stack, network, bundles
        self.functions: dict[str, lambda_.Function] = {}
        self.runtimes: dict[str, agentcore.Runtime] = {}
        self.connections = 0
        """The most that everything made so far can hold open at once."""
        self._layers = [
            lambda_.LayerVersion(
                stack,
                name,
                code=lambda_.Code.from_asset(str(folder), asset_hash=folder.name),
                compatible_architectures=[lambda_.Architecture.ARM_64],
                compatible_runtimes=[_RUNTIME],
            )
            for name, folder in (("Shared", bundles.layer), ("Strands", bundles.strands_layer))
        ]

    def function(
        self,
        access: Access,
        *,
        seconds: int,
        concurrency: int,
        dead_letters: sqs.IQueue | None = None,
    ) -> lambda_.Function:
        log_group = self._stack.log_group(access.title)
        log_group.grant_write(access.role)
        access.role.add_to_policy(iam.PolicyStatement(actions=_INTERFACES, resources=["*"]))
        reserved = self._stack.chosen.reserve_concurrency
        function = lambda_.Function(
            self._stack,
            access.title,
            function_name=f"{self._stack.chosen.prefix}-{access.name}",
            runtime=_RUNTIME,
            architecture=lambda_.Architecture.ARM_64,
            code=lambda_.Code.from_asset(
                str(ROOT / "lambdas"), exclude=["*", f"!{access.name}.py"]
            ),
            handler=f"{access.name}.handler",
            layers=self._layers if access.needs_agents_layer else self._layers[:1],
            role=access.role,
            environment=access.environment,
            memory_size=1769,  # one whole processor
            timeout=cdk.Duration.seconds(seconds),
            reserved_concurrent_executions=concurrency if reserved else None,
            dead_letter_queue=dead_letters,
            vpc=self._network.vpc,
            security_groups=[self._network.compute],
            tracing=lambda_.Tracing.ACTIVE,
            log_group=log_group,
        )
        acknowledge(function, "L1", "The bundles' wheels are built for this version of Python.")
        self.connections += concurrency * access.connections
        self.functions[access.name] = function
        return function

    def runtime(self, access: Access, *, machines: int = 0) -> agentcore.Runtime:
        """One that has no database stays outside the VPC, and speaks A2A."""
        networks, folder = agentcore.RuntimeNetworkConfiguration, self._bundles.agents
        network, protocol = networks.using_public_network(), agentcore.ProtocolType.A2_A
        if access.connections:
            protocol = agentcore.ProtocolType.HTTP
            network = networks.using_vpc(
                self._stack, vpc=self._network.vpc, security_groups=[self._network.compute]
            )
        # botocore reads only this name for the region. Lambda sets it; AgentCore may not.
        region = {"AWS_DEFAULT_REGION": self._stack.region}
        runtime = agentcore.Runtime(
            self._stack,
            access.title,
            runtime_name=f"whyledger_{self._stack.chosen.name}_{access.name}",
            agent_runtime_artifact=agentcore.AgentRuntimeArtifact.from_code_asset(
                path=str(folder),
                asset_hash=folder.name,
                entrypoint=["main.py"],
                runtime=agentcore.AgentCoreRuntime.of(f"PYTHON_{PYTHON.replace('.', '_')}"),
            ),
            execution_role=access.role,
            environment_variables=access.tell(agent=access.name).environment | region,
            network_configuration=network,
            protocol_configuration=protocol,
            lifecycle_configuration=agentcore.LifecycleConfiguration(
                max_lifetime=cdk.Duration.hours(SESSION_HOURS)
            ),
        )
        # The CDK would grant access to the code only at synthesis, too late to be acknowledged.
        runtime.agent_runtime_artifact.bind(runtime, runtime)
        runtime.node.add_dependency(access.role)
        self._expire_logs(runtime)
        self.connections += machines * access.connections
        self.runtimes[access.name] = runtime
        return runtime

    def _expire_logs(self, runtime: agentcore.Runtime) -> None:
        """AgentCore makes a runtime's log group itself, and would keep its logs for ever."""
        logs.LogRetention(
            self._stack,
            f"{runtime.node.id}LogRetention",
            log_group_name=runtime.application_log_group.log_group_name,
            retention=self._stack.log_retention,
            role=self._retention_role,
        )

    @cached_property
    def _retention_role(self) -> iam.Role:
        role = iam.Role(
            self._stack, "RetentionRole", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com")
        )
        writing = ["logs:CreateLogGroup", "logs:CreateLogStream", "logs:PutLogEvents"]
        groups = f"arn:aws:logs:{self._stack.region}:{self._stack.account}:log-group:"
        resources = [f"{groups}/aws/bedrock-agentcore/runtimes/*", f"{groups}/aws/lambda/*"]
        role.add_to_policy(iam.PolicyStatement(actions=writing, resources=resources))
        return role
