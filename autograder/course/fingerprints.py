"""Digests by which a run knows what has changed since the last."""

import hashlib
import json
from collections.abc import Mapping


def fingerprint(*parts: object) -> str:
    """Of bytes, or of anything that JSON can hold, dataclasses included."""
    digest = hashlib.sha256()
    for part in parts:
        content = part if isinstance(part, bytes) else json.dumps(part, default=vars).encode()
        digest.update(len(content).to_bytes(8))
        digest.update(content)
    return digest.hexdigest()


def fingerprint_of_files(files: Mapping[str, bytes]) -> str:
    return fingerprint(*(part for file in sorted(files.items()) for part in file))
