"""Agents over HTTP.

``wire`` and ``answers`` are the formats that both sides share. ``gate`` turns requests away,
``desk`` answers the rest, ``app`` joins them as an ASGI app and ``server`` runs it. ``remote`` is
the client.
"""
