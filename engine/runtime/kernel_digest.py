"""A digest of everything that Numba compiles into a kernel."""

import hashlib
import inspect
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

import numpy as np


def kernel_digest(function: Any, *settings: object) -> str:
    """Return a digest of `settings`, of `function`, and of the kernels and constants that it uses.

    It is made from the loaded code, since an upgrade may have replaced the files meanwhile.
    """
    digest = hashlib.sha256(repr(settings).encode())
    for part in _parts(function, (), function.__module__.partition(".")[0], set()):
        digest.update(f"{part}\n".encode())
    return digest.hexdigest()[:10]


def _parts(value: Any, names: tuple[str, ...], package: str, seen: set[object]) -> Iterator[str]:
    """Describe `value` alike in every process. `names` are the attributes that may be read."""
    if isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, tuple):
        yield f"{getattr(value, '_fields', len(value))}"
        for item in value:
            yield from _parts(item, names, package, seen)
    elif isinstance(value, CodeType):
        yield f"{value.co_code.hex()} {value.co_names}"
        yield from _parts(value.co_consts, names, package, seen)
    elif isinstance(value, ModuleType):
        if _is_ours(value.__name__, package) and (value, names) not in seen:
            seen.add((value, names))
            yield from _parts(_named(vars(value), names), names, package, seen)
    elif not callable(value):
        is_constant = isinstance(value, int | float | complex | str | slice | np.generic | np.dtype)
        yield repr(value) if is_constant else type(value).__name__
    elif inspect.isfunction(inner := inspect.unwrap(value)) and _is_ours(inner.__module__, package):
        if inner not in seen:
            seen.add(inner)
            used = tuple(_names(inner.__code__))
            read = inner.__code__, inner.__defaults__, _named(inner.__globals__, used)
            yield from _parts(read, used, package, seen)
    else:
        yield f"{getattr(value, '__name__', '')} {getattr(value, '_fields', '')}"


def _is_ours(module: str, package: str) -> bool:
    return module.partition(".")[0] in (package, __name__.partition(".")[0])


def _named(namespace: dict[str, Any], names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple(namespace[name] for name in names if name in namespace)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
