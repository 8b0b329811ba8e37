"""How the hot loops are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from expansion.resources import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])
_CONSTANTS_OF_KERNELS = ("compiled.py", "encoding/words.py")


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. A kernel allocates nothing.

    That lets us drop reference counting, which would cost more than a small alignment does.
    So would calls, which copy the description of every array that they pass: all are inlined.
    Only sums may be reordered, so that dot products are vectorised.
    """
    import numba  # not before a kernel is wanted: it takes half a second

    options: dict[str, Any] = {
        "_nrt": False,
        "forceinline": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract"},
    }
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, _cache_of_this_source()
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
    finally:
        config.CACHE_DIR = usual


def has_compiled_kernels() -> bool:
    return any(Path(_cache_of_this_source()).glob("*/*.nbc"))


@cache
def _cache_of_this_source() -> str:
    """Name a cache by the source, since Numba misses changes in the files that a kernel calls."""
    digest, engine = hashlib.sha256(), Path(__file__).parent
    for path in sorted(engine.rglob("*.py")):
        source = path.read_bytes()
        if b"@kernel" in source or path.relative_to(engine).as_posix() in _CONSTANTS_OF_KERNELS:
            digest.update(source)
    return str(cache_folder() / "kernels" / digest.hexdigest()[:16])
