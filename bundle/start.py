"""What a bundle's launchers run: one of damcbr's entry points, with nothing written into the bundle's folder."""

import os
from importlib.metadata import distribution

from platformdirs import user_cache_path


def start(entry_point: str) -> None:
    # Left to itself, numba first tries the bundle's folder. Where Windows forbids that, `tempfile` retries for hours.
    os.environ["NUMBA_CACHE_DIR"] = str(user_cache_path("damcbr", appauthor=False) / "kernels")
    # Other programs set these for their own Qt, whose plugins would crash this one.
    for name in ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH"):
        os.environ.pop(name, None)
    distribution("damcbr").entry_points[entry_point].load()()
