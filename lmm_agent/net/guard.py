"""Which addresses a request may go to."""

from __future__ import annotations

import socket
from collections.abc import Callable, Sequence
from enum import Enum, auto
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from lmm_agent.core.errors import NetworkError

Address = IPv4Address | IPv6Address
Resolver = Callable[[str, int], Sequence[str]]
"""Gives the IP addresses of a host and port, best first, or raises ``OSError``."""

# Clouds serve a machine's credentials at a link-local address, or at one of these.
_METADATA = frozenset(map(ip_address, ["100.100.100.200", "168.63.129.16", "fd00:ec2::254"]))
_NAT64 = ip_network("64:ff9b::/96")


class Reach(Enum):
    """How far away an address is."""

    PUBLIC = auto()
    PRIVATE = auto()
    FORBIDDEN = auto()


def system_resolver(host: str, port: int) -> list[str]:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def reach(address: Address) -> Reach:
    """Classify an address. An IPv6 address that wraps an IPv4 one is judged by the latter."""
    if isinstance(address, IPv6Address):
        wrapped = address.ipv4_mapped or address.sixtofour
        if address in _NAT64:
            wrapped = IPv4Address(address.packed[-4:])
        if wrapped is not None:
            return reach(wrapped)
        if address.is_loopback or address.is_site_local:
            return Reach.PRIVATE
    special = address.is_multicast or address.is_unspecified or address.is_reserved
    if special or address.is_link_local or ip_address(address.packed) in _METADATA:
        return Reach.FORBIDDEN
    return Reach.PUBLIC if address.is_global else Reach.PRIVATE


def checked_addresses(
    host: str, port: int, resolver: Resolver, *, allow_private: bool
) -> list[Address]:
    """The host's addresses, if every one of them is allowed. Otherwise raise ``NetworkError``."""
    addresses = _resolve(host, port, resolver)
    for address in addresses:
        if reach(address) is Reach.FORBIDDEN:
            raise NetworkError(f"{address} is a link-local or reserved address, never contacted")
        if reach(address) is Reach.PRIVATE and not allow_private:
            raise NetworkError(
                f"{address} is a private address, which is contacted only when asked for directly"
            )
    return addresses


def _resolve(host: str, port: int, resolver: Resolver) -> list[Address]:
    try:
        return [ip_address(host)]
    except ValueError:
        pass
    try:
        found = resolver(host, port)
    except (OSError, UnicodeError):
        found = []
    if not found:
        raise NetworkError(f"the host {host} was not found; check the name and the connection")
    return [ip_address(address) for address in found]
