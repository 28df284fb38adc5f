"""Cognito accounts for people who are invited. Nobody can sign up by themselves."""

from collections.abc import Collection
from contextlib import suppress

from botocore.exceptions import BotoCoreError, ClientError

from whyledger.aws.clients import client
from whyledger.errors import Invalid, Unavailable


def invite(user_pool: str, domains: Collection[str], email: str) -> None:
    """Have Cognito mail a temporary password, unless the person has chosen their own."""
    if (domain := email.rpartition("@")[2]) not in domains:
        raise Invalid(
            f"No account can be made for an address at {domain}: it is not among `invite_domains` "
            "in cdk.json. For someone who has an account, leave the email out.",
            code="domain_not_allowed",
        )
    cognito = client("cognito-idp")
    user = {"UserPoolId": user_pool, "Username": email, "DesiredDeliveryMediums": ["EMAIL"]}
    # Only whoever reads that mailbox gets the password, which is what verifies the address.
    verified = [{"Name": "email", "Value": email}, {"Name": "email_verified", "Value": "true"}]
    try:
        try:
            cognito.admin_create_user(**user, UserAttributes=verified)
        except cognito.exceptions.UsernameExistsException:
            # An earlier temporary password may have expired.
            with suppress(cognito.exceptions.UnsupportedUserStateException):
                cognito.admin_create_user(**user, MessageAction="RESEND")
    except cognito.exceptions.InvalidParameterException:
        raise Invalid("email: Cognito does not accept this address.") from None
    except (BotoCoreError, ClientError) as error:
        cause = error.response["Error"]["Code"] if isinstance(error, ClientError) else "no answer"
        raise Unavailable(
            f"Cognito did not make the account ({cause}), so nobody was invited. Try again."
        ) from error
