"""The scripted provider's item ids. They carry what a real server would remember, so the rules need no state.

A client may replay reasoning by its id, by its encrypted content, or by both. So the signature is the id, and the
encrypted content is the id sealed: either one leads to the same signature, and a change to either leads to another.
"""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from hashlib import blake2s

_OWN = re.compile(r"(?:rs|msg|fc)_tck[0-9a-f]{16}(?:_(rs_tck[0-9a-f]{16}))?")
_SEAL = b"\x80\0\0\0\0\0\xfb\xef\xff\0"  # gives `-`, `_` and padding in base64
_SEALED = re.compile(r"gAAAAAAA--__[\w-]{31}=", re.ASCII)


def make(prefix: str, seed: object, reasoning_id: str = "") -> str:
    own = f"{prefix}_tck{blake2s(ascii(seed).encode(), digest_size=8).hexdigest()}"
    return f"{own}_{reasoning_id}" if is_own(reasoning_id) else own


def is_own(item_id: str) -> bool:
    return _OWN.fullmatch(item_id) is not None


def reasoning_before(item_id: str) -> str:
    """The id of the reasoning that produced this item, if the kit made it."""
    own = _OWN.fullmatch(item_id)
    return (own and own[1]) or ""


def seal(item_id: str) -> str:
    return urlsafe_b64encode(_SEAL + item_id.encode()).decode()


def signature(item_id: str, encrypted: str) -> bytes:
    if not item_id and _SEALED.fullmatch(encrypted):
        return urlsafe_b64decode(encrypted).removeprefix(_SEAL)
    # A real provider's encrypted content differs between the events of one stream, so only the kit's is compared.
    is_altered = is_own(item_id) and encrypted not in ("", seal(item_id))
    return (encrypted if is_altered else item_id or encrypted).encode()
