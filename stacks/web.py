"""The web page on S3 and CloudFront, with the API at the same origin."""

from pathlib import Path

import aws_cdk as cdk
from aws_cdk import aws_apigateway as apigateway
from aws_cdk import aws_cloudfront as cloudfront
from aws_cdk import aws_cloudfront_origins as origins
from aws_cdk import aws_cognito as cognito
from aws_cdk import aws_iam as iam
from aws_cdk import aws_s3 as s3
from aws_cdk import aws_s3_deployment as s3_deployment
from constructs import Construct

from stacks.base import EnvironmentStack, acknowledge
from stacks.data import DataStack
from stacks.environment import Environment
from whyledger.local.site import POLICY


class WebStack(EnvironmentStack):
    def __init__(
        self,
        scope: Construct,
        chosen: Environment,
        data: DataStack,
        api: apigateway.RestApi,
        page: Path,
    ) -> None:
        super().__init__(scope, chosen, "web")
        bucket = s3.Bucket(
            self,
            "Page",
            block_public_access=s3.BlockPublicAccess.BLOCK_ALL,
            encryption=s3.BucketEncryption.S3_MANAGED,
            enforce_ssl=True,
            removal_policy=cdk.RemovalPolicy.DESTROY,
            auto_delete_objects=True,
        )
        acknowledge(bucket, "S1", "It holds only the page's public files.")
        distribution = self._distribution(bucket, api, data.sign_in_url)
        url = f"https://{distribution.distribution_domain_name}"
        self.config = {
            "auth": "cognito",
            "domain": data.sign_in_url,
            "clientId": self._client(data.users, f"{url}/").user_pool_client_id,
        }
        log_group = self.log_group("Upload")
        role = iam.Role(self, "UploadRole", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        log_group.grant_write(role)
        s3_deployment.BucketDeployment(
            self,
            "Upload",
            sources=[
                s3_deployment.Source.asset(str(page)),
                s3_deployment.Source.json_data("config.json", self.config),
            ],
            destination_bucket=bucket,
            # A tab that is open during a deployment still asks for the files of the page before.
            prune=False,
            cache_control=[s3_deployment.CacheControl.no_cache()],
            memory_limit=512,
            role=role,
            log_group=log_group,
        )
        acknowledge(self, "L1", "The CDK chooses the runtime of its own upload function.")
        cdk.CfnOutput(self, "Url", value=url)

    def _distribution(
        self, bucket: s3.Bucket, api: apigateway.RestApi, sign_in_url: str
    ) -> cloudfront.Distribution:
        to_api = cloudfront.BehaviorOptions(
            origin=origins.RestApiOrigin(api),
            allowed_methods=cloudfront.AllowedMethods.ALLOW_ALL,
            cache_policy=cloudfront.CachePolicy.CACHING_DISABLED,
            origin_request_policy=cloudfront.OriginRequestPolicy.ALL_VIEWER_EXCEPT_HOST_HEADER,
            viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.HTTPS_ONLY,
        )
        # Not an error page, which would also turn the API's 404 into the page.
        routes = cloudfront.Function(
            self,
            "Routes",
            code=cloudfront.FunctionCode.from_file(
                file_path=str(Path(__file__).with_name("page_routes.js"))
            ),
            runtime=cloudfront.FunctionRuntime.JS_2_0,
        )
        distribution = cloudfront.Distribution(
            self,
            "Site",
            comment=self.chosen.prefix,
            default_behavior=cloudfront.BehaviorOptions(
                origin=origins.S3BucketOrigin.with_origin_access_control(bucket),
                viewer_protocol_policy=cloudfront.ViewerProtocolPolicy.REDIRECT_TO_HTTPS,
                response_headers_policy=self._headers(sign_in_url),
                function_associations=[
                    cloudfront.FunctionAssociation(
                        function=routes, event_type=cloudfront.FunctionEventType.VIEWER_REQUEST
                    )
                ],
            ),
            additional_behaviors=dict.fromkeys(("/api", "/api/*", "/health", "/mcp"), to_api),
            # CloudFront would otherwise repeat an error to everyone for ten seconds.
            error_responses=[
                cloudfront.ErrorResponse(http_status=status, ttl=cdk.Duration.seconds(0))
                for status in (404, 500, 502, 503, 504)
            ],
        )
        for rule, reason in {
            "CFR1": "PMs sign in from any country.",
            "CFR2": "The page is static, and the API needs a token and is throttled.",
            "CFR3": "Its logs would hold query strings and sign-in codes; the API has access logs.",
            "CFR4": "CloudFront's own certificate allows no minimum; that needs a custom domain.",
        }.items():
            acknowledge(distribution, rule, reason)
        return distribution

    def _headers(self, sign_in_url: str) -> cloudfront.ResponseHeadersPolicy:
        policy = POLICY.replace("connect-src 'self'", f"connect-src 'self' {sign_in_url}")
        return cloudfront.ResponseHeadersPolicy(
            self,
            "Headers",
            security_headers_behavior=cloudfront.ResponseSecurityHeadersBehavior(
                content_security_policy=cloudfront.ResponseHeadersContentSecurityPolicy(
                    content_security_policy=policy, override=True
                ),
                content_type_options=cloudfront.ResponseHeadersContentTypeOptions(override=True),
                referrer_policy=cloudfront.ResponseHeadersReferrerPolicy(
                    referrer_policy=cloudfront.HeadersReferrerPolicy.NO_REFERRER, override=True
                ),
                strict_transport_security=cloudfront.ResponseHeadersStrictTransportSecurity(
                    access_control_max_age=cdk.Duration.days(365), override=True
                ),
            ),
        )

    def _client(self, users: cognito.IUserPool, url: str) -> cognito.UserPoolClient:
        return cognito.UserPoolClient(
            self,
            "Client",
            user_pool=users,
            # For `whyledger smoke`. The sign-in page accepts the same password from anyone.
            auth_flows=cognito.AuthFlow(user_password=True, user_srp=True),
            prevent_user_existence_errors=True,
            o_auth=cognito.OAuthSettings(
                flows=cognito.OAuthFlows(authorization_code_grant=True),
                scopes=[cognito.OAuthScope.OPENID, cognito.OAuthScope.EMAIL],
                callback_urls=[url],
                logout_urls=[url],
            ),
        )
