"""The tool that gets the text of a web page."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from lmm_agent.declaring.functions import tool
from lmm_agent.knowledge.readers.content import UnreadableError
from lmm_agent.knowledge.readers.formats import choose_format
from lmm_agent.net import FetchError, HttpClient, Response
from lmm_agent.storage.decoding import NotTextError, decode
from lmm_agent.toolkit.workspace.limits import MAX_OUTPUT_CHARS

_VERBATIM = ("json", "/xml", "yaml", "javascript", "/plain", "/csv", "/css", "/markdown")


@dataclass(frozen=True, slots=True)
class Fetcher:
    client: HttpClient

    @tool(read_only=True, examples=["fetch {url}", "get the page at {url}", "download {url}"])
    def fetch(self, url: str) -> str:
        """Fetch a web page and return its text.

        Args:
            url: An http or https URL.
        """
        response = self.client.get(url if "://" in url else f"https://{url.strip()}")
        if response.status >= 300:
            raise FetchError(response.url, f"the server answered with status {response.status}")
        try:
            text = _text(response)
        except (UnreadableError, NotTextError) as error:
            raise FetchError(response.url, str(error)) from None
        if len(text) <= MAX_OUTPUT_CHARS:
            return text
        return f"{text[:MAX_OUTPUT_CHARS]}\n[Cut at {MAX_OUTPUT_CHARS:,} characters.]"


def _text(response: Response) -> str:
    data = response.content
    if not data:
        return ""
    if response.media_type.endswith(_VERBATIM):
        return decode(data, None, response.charset)
    suffix = PurePosixPath(urlsplit(response.url).path).suffix.lower()
    return choose_format(data, suffix, response.media_type).read(data, None, response.charset).text
