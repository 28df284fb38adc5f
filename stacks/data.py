"""Everything that holds data: the database, the users, AgentCore Memory and the secrets."""

import json
from pathlib import Path

import aws_cdk as cdk
from aws_cdk import aws_bedrockagentcore as agentcore
from aws_cdk import aws_cognito as cognito
from aws_cdk import aws_ec2 as ec2
from aws_cdk import aws_iam as iam
from aws_cdk import aws_kms as kms
from aws_cdk import aws_rds as rds
from aws_cdk import aws_secretsmanager as secretsmanager
from constructs import Construct

from stacks import bedrock
from stacks.base import EnvironmentStack, acknowledge
from stacks.environment import Environment
from stacks.network import POSTGRES_PORT, NetworkStack
from whyledger.aws.aurora import ROLE_PREFIX
from whyledger.db.migrate import MIGRATIONS

DATABASE_NAME = "whyledger"
OWNER_ROLE = "whyledger_owner"
APPLICATION_ROLE = f"{ROLE_PREFIX}_{max(MIGRATIONS.glob('*.sql')).stem.partition('_')[0]}"
"""Named for the latest migration, whose deployment shuts the roles of earlier ones out."""
_PROMPTS = Path(__file__).with_name("prompts")


class DataStack(EnvironmentStack):
    def __init__(self, scope: Construct, chosen: Environment, network: NetworkStack) -> None:
        super().__init__(scope, chosen, "data")
        policies = cdk.RemovalPolicy
        self._data_removal = policies.DESTROY if chosen.disposable else policies.RETAIN
        self.cluster = self._cluster(network)
        self.users = self._users()
        self.sign_in_url = self.users.add_domain(
            "SignIn",
            cognito_domain=cognito.CognitoDomainOptions(
                domain_prefix=f"{chosen.prefix}-{self.account}"
            ),
        ).base_url()
        self.memory = self._memory()
        self.atlassian = self._secret(
            "Atlassian", "WHYLEDGER_ATLASSIAN_EMAIL", "WHYLEDGER_ATLASSIAN_TOKEN"
        )
        self.research = self._secret("Research", "WHYLEDGER_RESEARCH_MCP")
        self.token_key = kms.Key(
            self,
            "TokenKey",
            description=f"{chosen.prefix}: each person's own Atlassian token",
            enable_key_rotation=True,
            removal_policy=self._data_removal,
        )
        cdk.CfnOutput(self, "UserPoolId", value=self.users.user_pool_id)

    def _cluster(self, network: NetworkStack) -> rds.DatabaseCluster:
        chosen = self.chosen
        reader = rds.ClusterInstance.serverless_v2("Reader", scale_with_writer=True)
        cluster = rds.DatabaseCluster(
            self,
            "Aurora",
            engine=rds.DatabaseClusterEngine.aurora_postgres(
                version=rds.AuroraPostgresEngineVersion.VER_18_4
            ),
            default_database_name=DATABASE_NAME,
            credentials=rds.Credentials.from_generated_secret(OWNER_ROLE),
            iam_authentication=True,
            storage_encrypted=True,
            parameters={
                "rds.force_ssl": "1",
                # A frozen Lambda never closes its connection, and any open one prevents a pause.
                "idle_session_timeout": "300000",
                "idle_in_transaction_session_timeout": "300000",
                # An error's details, and a statement's parameters, may quote a user's text.
                "log_error_verbosity": "terse",
                "log_parameter_max_length_on_error": "0",
            },
            writer=rds.ClusterInstance.serverless_v2("Writer"),
            # Aurora puts it in the other of the subnet group's two zones.
            readers=[reader] if chosen.durable else [],
            serverless_v2_min_capacity=chosen.min_acu,
            serverless_v2_max_capacity=chosen.max_acu,
            serverless_v2_auto_pause_duration=cdk.Duration.minutes(5) if chosen.pauses else None,
            vpc=network.vpc,
            vpc_subnets=ec2.SubnetSelection(subnet_type=ec2.SubnetType.PRIVATE_ISOLATED),
            security_groups=[network.database],
            port=POSTGRES_PORT,
            backup=rds.BackupProps(retention=cdk.Duration.days(14 if chosen.durable else 7)),
            deletion_protection=not chosen.disposable,
            removal_policy=self._data_removal,
        )
        # A cluster that is kept is of no use without its password and its parameters.
        cdk.RemovalPolicies.of(cluster).apply(self._data_removal)
        acknowledge(
            cluster,
            "SMG4",
            "Only the migration function reads the owner's password; all else signs in with IAM.",
        )
        if chosen.disposable:
            acknowledge(cluster, "RDS10", "This environment is meant to be torn down.")
        return cluster

    def _users(self) -> cognito.UserPool:
        users = cognito.UserPool(
            self,
            "Users",
            self_sign_up_enabled=False,
            sign_in_aliases=cognito.SignInAliases(email=True),
            sign_in_case_sensitive=False,
            account_recovery=cognito.AccountRecovery.EMAIL_ONLY,
            password_policy=cognito.PasswordPolicy(
                min_length=12,
                require_digits=True,
                require_lowercase=True,
                require_symbols=True,
                require_uppercase=True,
            ),
            mfa=cognito.Mfa.REQUIRED if self.chosen.durable else cognito.Mfa.OFF,
            mfa_second_factor=cognito.MfaSecondFactor(otp=True, sms=False),
            deletion_protection=not self.chosen.disposable,
            removal_policy=self._data_removal,
        )
        acknowledge(users, "COG8", "The Plus plan is billed for every user; none can sign up.")
        if not self.chosen.durable:
            acknowledge(users, "COG2", "This environment is for trials; durable ones require MFA.")
        return users

    def _memory(self) -> agentcore.CfnMemory:
        chosen = self.chosen
        role = iam.Role(self, "StrategyRole", assumed_by=self.agentcore_service())
        role.add_to_policy(bedrock.invoking(self, chosen.preference_model))
        # Despite its name, `appendToPrompt` replaces AgentCore's instructions.
        steering = {
            stage: {
                "appendToPrompt": (_PROMPTS / f"preference_{stage}.md").read_text("utf-8"),
                "modelId": chosen.preference_model,
            }
            for stage in ("extraction", "consolidation")
        }
        strategy = {
            "name": "ways_of_working",
            "namespaceTemplates": [f"{chosen.memory_prefix}/preferences/{{actorId}}/"],
            "configuration": {"userPreferenceOverride": steering},
        }
        memory = agentcore.CfnMemory(
            self,
            "LongTermMemory",
            name=f"whyledger_{chosen.name}",
            # Events only feed the strategy. The transcript is in Postgres.
            event_expiry_duration=7,
            memory_execution_role_arn=role.role_arn,
            memory_strategies=[{"customMemoryStrategy": strategy}],
        )
        memory.node.add_dependency(role)
        memory.apply_removal_policy(self.removal)
        cdk.RemovalPolicies.of(role).apply(self.removal)
        return memory

    def _secret(self, name: str, *settings: str) -> secretsmanager.Secret:
        """A deployment leaves what the operator put in it, as long as `settings` stay the same."""
        secret = secretsmanager.Secret(
            self,
            f"{name}Settings",
            description=f"{self.chosen.prefix}: {' and '.join(settings)}",
            secret_string_value=cdk.SecretValue.unsafe_plain_text(
                json.dumps(dict.fromkeys(settings, ""))
            ),
        )
        acknowledge(secret, "SMG4", "These credentials are issued outside AWS, and by hand.")
        cdk.CfnOutput(self, f"{name}Secret", value=secret.secret_arn)
        return secret
