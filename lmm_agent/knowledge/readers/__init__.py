"""The bytes of files and web pages, turned into text and layout.

``formats`` picks the module that reads them, and each format's library loads on first use. Such a
module has one entry, ``read``, which returns ``Content`` or raises ``UnreadableError``.
"""
