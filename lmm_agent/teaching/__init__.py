"""What users teach an agent, and how it carries over to requests that they did not write.

``lessons`` has what was taught, ``store`` keeps it, and ``files`` reads and writes it. From the
``examples`` among the lessons, ``similarity`` finds the tool that a request is like, by the
``features`` of both, and ``tagging`` finds its values. Nothing is fitted: all is counted afresh
from the examples, so one that is forgotten leaves no trace.
"""
