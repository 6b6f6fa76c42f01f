"""The last check for keys before a run is written anywhere."""

from typing import Any

import msgspec

from toolglass.core.jsonio import RoundTrips, encode
from toolglass.core.run import Run
from toolglass.core.secrets import known_secrets, redact


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, dict):
        return {_masked(key): _masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(item) for item in value]
    if not isinstance(value, RoundTrips):
        return value
    names = value.__struct_fields__ if isinstance(value, msgspec.Struct) else vars(value)
    copy = type(value)(**{name: _masked(getattr(value, name)) for name in names})
    if isinstance(value, Run) and isinstance(copy, Run) and copy.answer != value.answer:
        from toolglass.agent.provenance import trace

        copy.provenance = trace(copy)  # the mask has moved the figures
    return copy


def masked_json(record: RoundTrips) -> bytes:
    data = encode(record)
    if any(encode(secret.encode(errors="replace").decode())[1:-1] in data for secret in known_secrets()):
        # Field by field, since a key may also read like a number or a piece of the JSON's own structure.
        return encode(_masked(msgspec.json.decode(data, type=type(record))))
    return data


def masked[R: RoundTrips](record: R) -> R:
    """A copy that holds no known secret, and only values that JSON can."""
    return msgspec.json.decode(masked_json(record), type=type(record))
