"""Agents over HTTP.

``wire`` and ``answers`` are the formats that both sides share. ``gate`` turns requests away,
``directory`` finds the agent for the rest, and ``bounded`` runs it within the limits. ``app`` joins
the routes as an ASGI app, and ``server`` or ``workers`` runs it. ``remote`` is the client.
"""
