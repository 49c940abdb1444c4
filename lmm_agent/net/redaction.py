"""URLs as they may be shown and stored."""

from __future__ import annotations

import re

_USERINFO = re.compile(r"\A([^/]*//)?[^/?#]*@")
# A password may hold an unescaped "/", "?" or "#". It then looks like a port that is no number.
_UNESCAPED_USERINFO = re.compile(r"\A([^/]*//)[^/?#:@\[]*:(?!\d*(?:[/?#]|\Z)).*@", re.DOTALL)
_PARAMETER = re.compile(r"(?<=[?&;])([^=?&;]++)=[^&;]*")
_SECRET_NAME = re.compile(
    r"(?:token|key|secret|password|passwd|pwd|signature|credentials?|authorization|sessionid)\Z"
    r"|\A(?:sig|auth|pass|jwt)\Z",
    re.IGNORECASE,
)


def redact_url(url: str) -> str:
    """``url`` without its user, password and fragment, and with secret parameters masked.

    It takes any string, since a malformed URL must be named in an error too.
    """
    url = _USERINFO.sub(r"\1", _UNESCAPED_USERINFO.sub(r"\1", url.strip())).partition("#")[0]
    return _PARAMETER.sub(lambda p: f"{p[1]}=***" if _SECRET_NAME.search(p[1]) else p[0], url)
