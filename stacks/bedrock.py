"""Permission to run one Bedrock model."""

import aws_cdk as cdk
from aws_cdk import aws_iam as iam

from stacks.environment import PROFILE_PREFIXES


def invoking(stack: cdk.Stack, model_id: str, *, streaming: bool = True) -> iam.PolicyStatement:
    """An inference profile needs its model in every region to which it may route."""
    geography, _, model = model_id.partition(".")
    resources = [f"arn:aws:bedrock:{stack.region}::foundation-model/{model_id}"]
    if geography in PROFILE_PREFIXES:
        resources = [
            f"arn:aws:bedrock:{stack.region}:{stack.account}:inference-profile/{model_id}",
            f"arn:aws:bedrock:*::foundation-model/{model}",
        ]
    actions = ["bedrock:InvokeModel"]
    if streaming:
        actions.append("bedrock:InvokeModelWithResponseStream")
    return iam.PolicyStatement(actions=actions, resources=resources)
