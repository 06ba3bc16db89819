"""The one way in which this library compiles a kernel."""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def _fingerprint(function: Callable[..., Any]) -> int:
    """Digest the function's file and, through their names, the kernels it imports."""
    imported = sorted(
        value.py_func.__qualname__
        for value in function.__globals__.values()
        if is_jitted(value) and value.py_func.__module__ != function.__module__
    )
    source = Path(function.__code__.co_filename).read_bytes()
    return zlib.crc32(source + "".join(imported).encode())


def _compile(function: Function, **options: Any) -> Function:
    # numba names a cache entry after the function and watches only its own file, so
    # the entry would outlive a change to a kernel that it calls in another.
    function.__qualname__ += f"_{_fingerprint(function):08x}"
    jit = partial(
        numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options
    )
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # neither the package folder nor the home folder is writable
        return cast(Function, jit()(function))


def kernel(function: Function) -> Function:
    """Compile on first call: serial, without the GIL, cached on disk if possible.

    Threads come from joblib. ``prange`` aborts the process when it meets threads or
    a fork, as it would in ``GridSearchCV(n_jobs=...)``.
    """
    return _compile(function)


def summing_kernel(function: Function) -> Function:
    """Compile like `kernel`, but let sums be reordered so that they vectorise.

    Unlike full ``fastmath`` this keeps NaN and infinity intact.
    """
    return _compile(function, fastmath={"reassoc", "contract"})
