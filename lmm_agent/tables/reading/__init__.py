"""From files, frames and rows to typed columns.

A reader for each format (``delimited``, ``workbooks``, ``records``, ``parquet``, ``data_frames``)
has a library do the parsing, and gives ``cells``. For a grid that people laid out, ``heading``
finds the header and ``body`` the rows of data. Then every format goes the same way: ``assembly``
has ``type_inference`` type each column, with ``numerals`` and ``timestamps``, and sets ``totals``
aside.
"""
