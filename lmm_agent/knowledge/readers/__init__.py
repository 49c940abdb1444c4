"""Files and web pages, turned into documents. Each format's library loads on first use.

``sources`` fetches the bytes and ``formats`` picks the module that reads them. Such a module has
one entry, ``read``, which returns ``Content`` or raises ``UnreadableError``.
"""

from lmm_agent.knowledge.readers.formats import SUFFIXES, is_document_name
from lmm_agent.knowledge.readers.sources import read_bytes, read_file, read_url

__all__ = ["SUFFIXES", "is_document_name", "read_bytes", "read_file", "read_url"]
