"""Google's Vertex AI, which serves Gemini and Claude."""

from dataclasses import replace

from swarm_runtime import ErrorKind
from swarm_tck.dialects.anthropic_messages.decode import VERTEX_PATH
from swarm_tck.dialects.gemini import stops
from swarm_tck.profiles import anthropic, google
from swarm_tck.profiles.rules import gemini
from swarm_tck.profiles.rules.common import Rules, at

_HOSTS = r"(^|-)aiplatform\.(\w+\.rep\.)?googleapis\.com$"
_VERSION = r"/v1(beta1)?"
_PLACE = r"/projects/[^/]+/locations/[^/]+"
_STREAMING = "test_streaming[...vertexaiapi...].yaml of opentelemetry-python-contrib"
_BODY = "the anthropic SDK's AnthropicVertex, https://github.com/microsoft/semantic-kernel/issues/10012"

_FOR_CLAUDE = Rules()
# Any value will do: the docs name `vertex-2023-10-16`, and the SDK sends Anthropic's own version.
_FOR_CLAUDE.add(
    "`anthropic_version` is in the body",
    _BODY,
    at("anthropic_version", lambda request: not request.body.get("anthropic_version")),
)
_FOR_CLAUDE.add(
    "the model is named in the path, and not in the body", _BODY, at("model", lambda request: "model" in request.body)
)

_WRONG_CREDENTIALS = google.real_error(
    "wrong-key",
    ErrorKind.AUTHENTICATION,
    401,
    "This API wants an OAuth2 access token.",
    "https://github.com/neuron-core/neuron-ai/issues/437",
)
_NO_CAPACITY = google.real_error(
    "rate-limit",
    ErrorKind.RATE_LIMIT,
    429,
    "Resource exhausted. Try again in a while.",
    "https://github.com/googleapis/python-genai/issues/2001",
)
_TOO_LONG = google.real_error(
    "context-length",
    ErrorKind.CONTEXT_LENGTH,
    400,
    google.TOO_LONG,
    "https://github.com/googleapis/python-genai/issues/2050",
)
_CLAUDE_LIMIT = google.real_error(
    "rate-limit",
    ErrorKind.RATE_LIMIT,
    429,
    "Quota exceeded for aiplatform.googleapis.com/online_prediction_requests_per_base_model.",
    "https://github.com/Aider-AI/aider/issues/1912",
)

PROFILES = [
    replace(
        google.GEMINI,
        name="vertex",
        hosts=_HOSTS,
        # Express mode has a key, and names no project.
        path=rf"{_VERSION}({_PLACE})?/publishers/google/models/[^/]+",
        rules=[*gemini.SHARED.found, *gemini.AT_GOOGLE.found, *gemini.AT_VERTEX.found],
        always=dict.fromkeys(("traffic-type", "no-index", "usage-at-end"), _STREAMING),
        sometimes={
            "part-with-finish": _STREAMING,
            "details": _STREAMING,
            "no-thought-count": "test_google_model_vertex_labels.yaml of pydantic-ai",
            "cached-tokens": "the google-genai SDK's GenerateContentResponseUsageMetadata",
            "blocked-answer": "the google-genai SDK's FinishReason",
            "blocked-otherwise": "test_google_model_armor_prompt_template_text_gets_blocked.yaml of pydantic-ai",
            "empty-candidate": "https://github.com/BerriAI/litellm/pull/29167",
        },
        # The SDK's FinishReason says which values each service lacks.
        rare_stops=[name for name in stops.RARE if name not in ("LANGUAGE", "ESCALATION", "PUP_LIMITED_DISABLED")],
        errors=[_WRONG_CREDENTIALS, _NO_CAPACITY, _TOO_LONG],
        echoes_key="",
    ),
    replace(
        anthropic.PROFILES[0],
        name="vertex",
        hosts=_HOSTS,
        base_path="/v1",
        path=_VERSION + _PLACE + VERTEX_PATH,
        support=replace(anthropic.PROFILES[0].support, url_types=()),
        key_headers=("authorization",),
        header_fault=lambda request: "",
        rules=[*anthropic.PROFILES[0].rules, *_FOR_CLAUDE.found],
        # Google answers for credentials and quotas itself, and may put its error in a list.
        errors=[_WRONG_CREDENTIALS, replace(_CLAUDE_LIMIT, body=[_CLAUDE_LIMIT.body])],
        echoes_key="",
    ),
]
