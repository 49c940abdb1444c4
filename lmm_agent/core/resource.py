"""A file or a link that goes with a request, or comes back with an answer."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from lmm_agent.core.errors import UsageError
from lmm_agent.core.plain import Serialisable, bytes_from_data, bytes_to_data, plain_data

ANY_TAG = "*"

_TEXT_FIELDS = ("uri", "mime_type", "description")


@dataclass(frozen=True, slots=True)
class Resource(Serialisable):
    """Bytes (``blob``) or the place of some (``uri``). ``tags`` decide which tools receive it."""

    name: str
    _: KW_ONLY
    tags: Sequence[str] = ()
    blob: bytes | None = field(default=None, repr=False)
    uri: str | None = None
    mime_type: str | None = None
    description: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise UsageError(f"A resource's name is a str, not {type(self.name).__name__}.")
        kinds = {"blob": bytes} | dict.fromkeys(_TEXT_FIELDS, str)
        for name, kind in kinds.items():
            if not isinstance(getattr(self, name), kind | None):
                raise UsageError(f'The {name} of "{self.name}" must be {kind.__name__} or None.')
        if not isinstance(self.metadata, Mapping):
            raise UsageError(f'The metadata of "{self.name}" must be a dict.')
        object.__setattr__(self, "tags", strings(self.tags, f'The tags of "{self.name}"'))

    def __str__(self) -> str:
        return self.name

    @property
    def digest(self) -> bytes | None:
        """The SHA3-256 of ``blob``."""
        return None if self.blob is None else hashlib.sha3_256(self.blob).digest()

    def to_dict(self) -> dict[str, Any]:
        """The resource as JSON data, with anda's field names and bytes in URL-safe base64."""
        data: dict[str, Any] = {"name": self.name, "tags": list(self.tags)}
        data |= {n: value for n in _TEXT_FIELDS if (value := getattr(self, n)) is not None}
        if self.blob is not None:
            digest = bytes_to_data(self.digest or b"")
            data |= {"blob": bytes_to_data(self.blob), "size": len(self.blob), "hash": digest}
        if self.metadata:
            data["metadata"] = plain_data(self.metadata)
        return data

    @classmethod
    def from_dict(cls, data: object) -> Resource:
        """The reverse of ``to_dict``. A blob that does not match its hash is a ``UsageError``."""
        if not isinstance(data, Mapping) or "name" not in data:
            raise UsageError('A resource is an object with a "name".')
        given = {key: value for key, value in data.items() if value is not None}
        try:
            blob, digest = (
                bytes_from_data(given[k]) if k in given else None for k in ("blob", "hash")
            )
        except ValueError:
            raise UsageError("The blob and the hash of a resource must be base64.") from None
        kept = {key: given[key] for key in ("tags", "metadata", *_TEXT_FIELDS) if key in given}
        resource = cls(data["name"], blob=blob, **kept)
        if blob is not None and digest not in (None, resource.digest):
            raise UsageError(f'The blob of "{resource.name}" does not match its hash.')
        return resource


def tagged(resources: Iterable[Resource], tags: Sequence[str]) -> tuple[Resource, ...]:
    """The resources that have any of the tags, in order. ``"*"`` takes all, and no tag none."""
    return tuple(r for r in resources if ANY_TAG in tags or any(tag in tags for tag in r.tags))


def strings(given: object, subject: str) -> tuple[str, ...]:
    """A list of strings as a tuple. One string is a list of one, and not of its letters."""
    items = (given,) if isinstance(given, str) else given
    if not isinstance(items, Sequence) or not all(isinstance(item, str) for item in items):
        raise UsageError(f"{subject} must be a list of strings.")
    return tuple(items)
