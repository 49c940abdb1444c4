"""The one HTTP client. Every request that lmm-agent makes passes its guard."""

from lmm_agent.net.client import FetchError, HttpClient, Response
from lmm_agent.net.guard import Resolver
from lmm_agent.net.redaction import redact_url

__all__ = ["FetchError", "HttpClient", "Resolver", "Response", "redact_url"]
