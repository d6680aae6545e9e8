"""A student's values as JSON. `encode` runs inside the sandbox; `decode` trusts none of it."""

import json
import math
import numbers
import sys
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

MAX_ENTRIES = 1_000_000
MAX_DEPTH = 20
MAX_NODES = 5_000
MAX_TEXT = 10_000
DTYPES = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}


@dataclass(frozen=True)
class Raised:
    """What came instead of a value. `missing` is the undefined name of a NameError."""

    name: str
    message: str = ""
    missing: str = ""

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name

    @classmethod
    def of(cls, error: BaseException) -> Raised:
        missing = error.name if isinstance(error, NameError | ImportError) else ""
        try:
            message = str(error)[:500]
        except Exception:  # a student's own exception class
            message = ""
        return cls(type(error).__name__, message, str(missing or ""))


@dataclass(frozen=True)
class Opaque:
    """A value that is not data, such as a function."""

    description: str


@dataclass(frozen=True)
class Expression:
    """A SymPy expression in postfix order: a number, a symbol's name or (operation, arity)."""

    nodes: tuple[float | str | tuple[str, int], ...]
    text: str


def encode(value: Any, depth: int = 0) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, float):
        return float.__float__(value)  # not what a subclass says of itself
    if isinstance(value, int):
        whole = int.__int__(value)
        return whole if whole.bit_length() < 63 else _encode_number(whole)
    if isinstance(value, str):
        return value[:MAX_TEXT]
    if isinstance(value, Raised):
        return {"raised": [value.name, value.message, value.missing]}
    if depth > MAX_DEPTH:
        return {"opaque": "something too deeply nested"}
    if (sympy := sys.modules.get("sympy")) and isinstance(value, sympy.Basic | sympy.MatrixBase):
        return _encode_sympy(sympy, value, depth)
    if hasattr(type(value), "__array__"):
        return _encode_array(value, depth)
    if isinstance(value, numbers.Complex | Decimal):
        return _encode_number(value)
    if isinstance(value, Mapping | Sequence | Set) and len(value) > MAX_ENTRIES:
        return {"opaque": "something too large"}
    if isinstance(value, Mapping):
        return {"dict": {str(key): encode(item, depth + 1) for key, item in value.items()}}
    if isinstance(value, Sequence) or (isinstance(value, Set) and len(value) == 1):
        return [encode(item, depth + 1) for item in value]
    return {"opaque": f"a {type(value).__name__}"}


def _encode_number(value: Any) -> Any:
    try:
        number = complex(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    if abs(number.imag) > 1e-12 * max(1.0, abs(number.real)):
        return {"opaque": "a complex number"}
    return number.real


def _encode_array(value: Any, depth: int) -> Any:
    if type(value) is not np.ndarray and hasattr(value, "mask") and np.ma.is_masked(value):
        value = value.astype(float).filled(np.nan)
    array = np.asarray(value)
    if array.size > MAX_ENTRIES:
        return {"opaque": "something too large"}
    if array.dtype.kind not in DTYPES:
        return encode(array.tolist(), depth + 1)
    plain: Any = array.astype(DTYPES[array.dtype.kind], copy=False)
    if plain.ndim == 0:
        return plain.item()
    return {"array": [plain.dtype.kind, plain.shape, plain.ravel().tolist()]}


def _encode_sympy(sympy: Any, value: Any, depth: int) -> Any:
    if isinstance(value, sympy.MatrixBase | sympy.NDimArray):
        return encode(value.tolist(), depth + 1)
    if isinstance(value, sympy.Tuple | sympy.FiniteSet):
        return encode(value.args, depth + 1)
    value = value.as_expr() if isinstance(value, sympy.Poly) else value.doit()
    if not isinstance(value, sympy.Expr):
        return {"opaque": f"a SymPy {type(value).__name__}, not an expression"}
    if value.is_number:
        return _encode_number(value)
    nodes: list[Any] = []
    for node in sympy.postorder_traversal(value):
        if len(nodes) >= MAX_NODES:
            return {"opaque": f"an expression of more than {MAX_NODES} parts"}
        if isinstance(node, sympy.core.function.AppliedUndef):
            return {"opaque": f"an expression in the undefined function {node.func}"}
        if node.is_Symbol:
            nodes.append(node.name)
        elif node.is_Number or node.is_NumberSymbol:
            nodes.append(float(node))
        else:
            nodes.append([type(node).__name__, len(node.args)])
    return {"expression": [nodes, str(value)[:500]]}


def decode(data: Any, depth: int = 0) -> Any:
    """Raises ValueError on anything that `encode` could not have made."""
    if depth > 2 * MAX_DEPTH:
        raise ValueError("a value is too deeply nested")
    match data:
        case None | float() | str():
            return data
        case int() if data.bit_length() < 64:
            return data
        case list():
            return [decode(item, depth + 1) for item in data]
        case {"array": [str(kind), list(shape), list(entries)]} if kind in DTYPES:
            return _decode_array(kind, shape, entries)
        case {"dict": dict(items)}:
            return {key: decode(item, depth + 1) for key, item in items.items()}
        case {"raised": [str(name), str(message), str(missing)]}:
            return Raised(name[:100], message[:500], missing[:100])
        case {"opaque": str(description)}:
            return Opaque(description[:100])
        case {"expression": [list(nodes), str(text)]} if len(nodes) <= MAX_NODES:
            return Expression(_decode_nodes(nodes), text[:500])
    raise ValueError("a value is malformed")


def _decode_array(kind: str, shape: list[Any], entries: list[Any]) -> Any:
    sides_are_sound = all(type(side) is int and 0 <= side <= MAX_ENTRIES for side in shape)
    if not sides_are_sound or not set(map(type, entries)) <= {bool, int, float}:
        raise ValueError("an array is malformed")
    if len(shape) > MAX_DEPTH or math.prod(side or 1 for side in shape) > MAX_ENTRIES:
        raise ValueError("an array is too large")
    try:
        return np.array(entries, DTYPES[kind]).reshape(shape)
    except OverflowError as error:
        raise ValueError("an array is malformed") from error


def _decode_nodes(nodes: list[Any]) -> tuple[float | str | tuple[str, int], ...]:
    checked: list[float | str | tuple[str, int]] = []
    operands = 0
    for node in nodes:
        match node:
            case float() | str():
                checked.append(node)
            case [str(operation), int(arity)] if 0 <= arity <= operands:
                checked.append((operation[:100], arity))
                operands -= arity
            case _:
                raise ValueError("an expression is malformed")
        operands += 1
    if operands != 1:
        raise ValueError("an expression is malformed")
    return tuple(checked)


def identity(value: Any) -> str:
    """Text that is equal for equal data."""
    return json.dumps(encode(value))
