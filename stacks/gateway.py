"""API Gateway: an authorizer on every route but health, and the API's own form of error."""

import json
from collections.abc import Mapping
from http import HTTPStatus

import aws_cdk as cdk
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_cognito as cognito
from aws_cdk import aws_lambda as lambda_
from constructs import Construct

from stacks.base import EnvironmentStack, acknowledge
from whyledger import errors
from whyledger.api.app import HEADERS, too_large
from whyledger.api.problems import problem_of

_SIGN_IN = errors.NotSignedIn("Sign in: send a valid token as `Authorization: Bearer TOKEN`.")
_NO_ROUTE = errors.NotFound("There is no such route; /api/openapi.json lists them.")
_BUSY = errors.Unavailable("WhyLedger is busy or waking up. Try again in a moment.")
_PROBLEMS = {
    "UNAUTHORIZED": _SIGN_IN,
    "ACCESS_DENIED": _SIGN_IN,
    "MISSING_AUTHENTICATION_TOKEN": _NO_ROUTE,
    "RESOURCE_NOT_FOUND": _NO_ROUTE,
    # What an unknown route gives when the request carries a bearer token.
    "INVALID_SIGNATURE": _NO_ROUTE,
    "REQUEST_TOO_LARGE": too_large(),
    "THROTTLED": errors.TooMany("There are too many requests just now. Try again in a moment."),
    "INTEGRATION_TIMEOUT": _BUSY,
    # Among them is a function that has reached its concurrency.
    "DEFAULT_5XX": _BUSY,
}
# No query strings: they hold the names of projects.
_ACCESS_LOG = {
    "request_id": "$context.requestId",
    "time": "$context.requestTimeEpoch",
    "user_id": "$context.authorizer.claims.sub",
    "mcp_user_id": "$context.authorizer.principalId",
    "method": "$context.httpMethod",
    "path": "$context.path",
    "status": "$context.status",
    "milliseconds": "$context.responseLatency",
    "refusal": "$context.error.responseType",
    "trace_id": "$context.xrayTraceId",
}


class Gateway(Construct):
    def __init__(
        self,
        stack: EnvironmentStack,
        functions: Mapping[str, lambda_.IFunction],
        users: cognito.IUserPool,
    ) -> None:
        super().__init__(stack, "Gateway")
        rate = stack.chosen.requests_per_second
        self.api = api = apigateway.RestApi(
            self,
            "Api",
            rest_api_name=stack.chosen.prefix,
            endpoint_types=[apigateway.EndpointType.REGIONAL],
            binary_media_types=["application/octet-stream"],  # the parts of an upload
            # The role for logging is the account's, and other environments may be using it.
            cloud_watch_role=True,
            cloud_watch_role_removal_policy=cdk.RemovalPolicy.RETAIN,
            default_integration=apigateway.LambdaIntegration(
                functions["api"], allow_test_invoke=False
            ),
            deploy_options=apigateway.StageOptions(
                stage_name="live",
                throttling_rate_limit=rate,
                throttling_burst_limit=2 * rate,
                tracing_enabled=True,
                access_log_destination=apigateway.LogGroupLogDestination(stack.log_group("Access")),
                access_log_format=apigateway.AccessLogFormat.custom(json.dumps(_ACCESS_LOG)),
            ),
        )
        api.root.add_resource("api").add_resource("{proxy+}").add_method(
            "ANY",
            authorizer=apigateway.CognitoUserPoolsAuthorizer(
                self, "SignedIn", cognito_user_pools=[users]
            ),
        )
        mcp = api.root.add_resource("mcp").add_method(
            "ANY",
            apigateway.LambdaIntegration(functions["mcp_server"], allow_test_invoke=False),
            authorizer=apigateway.TokenAuthorizer(
                self,
                "HasToken",
                handler=functions["authorizer"],
                validation_regex=r"^[Bb]earer [\w.-]{40,8000}$",
                results_cache_ttl=cdk.Duration.seconds(0),  # so that revoking holds at once
            ),
        )
        acknowledge(mcp, "COG4", "Its authorizer takes Cognito's tokens and our access tokens.")
        health = api.root.add_resource("health").add_method("GET")
        for kind, error in _PROBLEMS.items():
            problem = problem_of(error)
            api.add_gateway_response(
                kind,
                type=apigateway.ResponseType.of(kind),
                status_code=str(HTTPStatus(problem.status).value),
                response_headers={k: f"'{v}'" for k, v in (problem.headers | HEADERS).items()},
                templates={"application/json": problem.model_dump_json()},
            )

        for rule in ("APIG4", "COG4"):
            acknowledge(health, rule, "Health is public; it reads no data and wakes no database.")
        acknowledge(
            api,
            "IAM4[Policy::arn:<AWS::Partition>:iam::aws:policy/service-role/"
            "AmazonAPIGatewayPushToCloudWatchLogs]",
            "This one role writes the logs of every API in the account and region.",
        )
        acknowledge(api, "APIG2", "The function validates every request against its models.")
        acknowledge(api, "APIG3", "All but health needs a token, and the stage is throttled.")
        acknowledge(api, "APIG6", "Access logs are on. Execution logs would hold query strings.")
