import os
from typing import Any

import boto3
import botocore.session
from botocore.config import Config

from swarm_adapters.bedrock_converse import BedrockConverseGateway
from swarm_tck import Endpoint, GatewaySubject

# Each entry is a setting's key, variable, default and converter. These keep the machine's own AWS setup out of the run.
_NO_PROFILE = {
    "profile": (None, None, None, None),
    "config_file": (None, None, os.devnull, None),
    "credentials_file": (None, None, os.devnull, None),
}


def client_for(endpoint: Endpoint, retries: int = 0) -> Any:
    config = Config(signature_version="v4", defaults_mode="legacy", proxies={}, retries={"max_attempts": retries})
    return boto3.Session(botocore_session=botocore.session.Session(_NO_PROFILE)).client(
        "bedrock-runtime",
        region_name="us-east-1",
        endpoint_url=endpoint.base_url,
        aws_access_key_id="swarm-tck",
        aws_secret_access_key=endpoint.api_key,
        config=config,
    )


def build(endpoint: Endpoint) -> BedrockConverseGateway:
    client = client_for(endpoint)
    client.meta.events.register("before-call", lambda params, **_: params["headers"].update(endpoint.headers))
    return BedrockConverseGateway(client, endpoint.model)


subject = GatewaySubject(name="bedrock-converse", dialect="bedrock-converse", build=build, retries=0)
