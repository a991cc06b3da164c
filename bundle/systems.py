"""The systems that a bundle is built for."""

import sys
from dataclasses import dataclass

# The builder's own, so that it can compile the bundle's bytecode.
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"
# Qt 6.12 is the last to support Windows 10: https://doc.qt.io/qt-6.12/windows.html
QT = "PySide6-Essentials<6.13"


@dataclass(frozen=True)
class System:
    name: str
    conda_platform: str
    oldest: dict[str, str]  # the oldest system that must work, as conda's virtual packages
    wheel_platform: str
    site_packages: str  # within the runtime


WINDOWS = System("windows", "win-64", {"__win": "10"}, "x86_64-pc-windows-msvc", "Lib/site-packages")
LINUX = System(
    "linux",
    "linux-64",
    {"__unix": "0", "__glibc": "2.34"},
    "x86_64-manylinux_2_34",
    f"lib/python{PYTHON_VERSION}/site-packages",
)
SYSTEMS = {system.name: system for system in (WINDOWS, LINUX)}
