"""Lists the environment variables that a server needs, for clients that pass on only named ones."""

import re

from fourfold_services.config import trust
from fourfold_services.config.settings import NO_MODEL, PREFIX, Settings

#: These locate the user's files, and configure the connections for model downloads and LLMs.
_SYSTEM_VARIABLES = (
    "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME GIT_CONFIG_GLOBAL "
    "HF_HOME HF_HUB_CACHE HF_HUB_OFFLINE HF_ENDPOINT HF_TOKEN "
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy "
    "SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE"
)
#: What litellm or an agent reads, besides `<PROVIDER>_API_KEY` and `<PROVIDER>_API_BASE`.
_PROVIDERS = {
    "agent": "CLAUDE_CONFIG_DIR CLAUDE_CODE_OAUTH_TOKEN CODEX_HOME CODEX_API_KEY",
    "anthropic": "ANTHROPIC_BASE_URL",
    "azure": "AZURE_API_VERSION AZURE_AD_TOKEN",
    "bedrock": "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_PROFILE "
    "AWS_REGION AWS_REGION_NAME AWS_BEARER_TOKEN_BEDROCK",
    "gemini": "GOOGLE_API_KEY",
    "ollama_chat": "OLLAMA_API_BASE OLLAMA_API_KEY",
    "openai": "OPENAI_BASE_URL OPENAI_ORGANIZATION",
    "together_ai": "TOGETHERAI_API_KEY",
    "vertex_ai": "GOOGLE_APPLICATION_CREDENTIALS VERTEXAI_PROJECT VERTEXAI_LOCATION",
}
#: Listed even before an LLM is chosen, so that choosing one of these needs no second `init`.
_COMMON_PROVIDERS = ("anthropic", "gemini", "ollama", "openai")


def needed_variables(llm: str | None) -> list[str]:
    """Return the variables' names. `llm` is the name of the configured model, if any."""
    names = [*(PREFIX + name.upper() for name in Settings.model_fields), trust.VARIABLE]
    names += _SYSTEM_VARIABLES.split()
    chosen = re.match(r"(\w+)/", llm or NO_MODEL)
    for provider in (*_COMMON_PROVIDERS, *([chosen[1].lower()] if chosen else [])):
        names += [f"{provider.upper()}_API_KEY", f"{provider.upper()}_API_BASE"]
        names += _PROVIDERS.get(provider, "").split()
    return list(dict.fromkeys(names))
