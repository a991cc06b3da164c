"""Compiled kernels on disk. numba's own cache misses a change to an inlined function, and raises on a spoilt file."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):
    """Whatever goes wrong with it, the kernel is compiled anew."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), _source_digest()
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, and SciPy. Finished code needs only the runtime.
        with suppress(Exception):
            rtsys.initialize(context)
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):
    """Spoilt machine code would crash or give wrong answers, so it is kept with a digest.

    The digest covers the source too, as numba updates its index before it writes the code, which may then fail.
    """

    def save(self, key: Any, data: Any) -> None:
        code = self._dump(data)
        super().save(key, (self._digest(key, code), code))

    def load(self, key: Any) -> Any:
        digest, code = super().load(key) or (None, b"")
        return pickle.loads(code) if digest == self._digest(key, code) else None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return super()._load_index()
        return {}

    def _digest(self, key: Any, code: bytes) -> bytes:
        return hashlib.sha256(repr((self._version, self._source_stamp, key)).encode() + code).digest()


@cache
def _source_digest() -> str:
    """Of all of `cbr`, which holds every kernel and all that they inline."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
