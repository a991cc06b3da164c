"""A Python that runs from any folder: conda-forge's, which brings Microsoft's C and C++ runtimes on Windows."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import rattler

from bundle.licences import Component, conda_component
from bundle.systems import LINUX, PYTHON_VERSION, WINDOWS, System

# Python asks for these, but damcbr compiles nothing with a linker, has no prompt and opens no connection.
_UNUSED = {"ca-certificates", "ld_impl_linux-64", "ncurses", "readline", "tk", "zstd"}
# Qt needs these on X11. Desktops often lack them, and only an administrator could install them.
_X11_HELPERS = [f"xcb-util{part}" for part in ("", "-cursor", "-image", "-keysyms", "-renderutil", "-wm")]


def install_runtime(system: System, runtime: Path, channel: str, scratch: Path) -> list[Component]:
    python = _solve(system, channel, [f"python={PYTHON_VERSION}"])
    records = [record for record in python if _name(record) not in _UNUSED]
    if system is LINUX:  # without their own dependencies, as the desktop's libxcb must be the only one
        records += [record for record in _solve(system, channel, _X11_HELPERS) if _name(record) in _X11_HELPERS]
    components = _install(system, records, runtime, scratch)
    if system is WINDOWS:
        _move(runtime.glob("Library/bin/*.dll"), runtime)  # Windows looks beside python.exe before anywhere else
    else:
        _move(runtime.glob("lib/libxcb-*.so*"), runtime / system.site_packages / "PySide6/Qt/lib")
    return components


def typst_component(wheel_version: str, channel: str, scratch: Path) -> Component:
    """Typst's wheel lacks its NOTICE and the licences of its Rust crates. conda-forge's package has them."""
    release = ".".join(wheel_version.split(".")[:2])
    records = [record for record in _solve(LINUX, channel, [f"typst={release}"]) if _name(record) == "typst"]
    (component,) = _install(LINUX, records, scratch / "typst", scratch)
    return replace(component, name="typst-compiler")


def _install(system: System, records: list[rattler.RepoDataRecord], prefix: Path, scratch: Path) -> list[Component]:
    asyncio.run(
        rattler.install(
            records,
            prefix,
            cache_dir=scratch,
            platform=rattler.Subdir(system.conda_platform),
            alternative_target_prefix="/damcbr",  # or the builder's folder would be written into the files
            show_progress=False,
        )
    )
    return [conda_component(scratch / f"{_name(record)}-{record.version}-{record.build}") for record in records]


def _solve(system: System, channel: str, wanted: list[str]) -> list[rattler.RepoDataRecord]:
    virtual = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in system.oldest.items()
    ]
    platforms = [system.conda_platform, "noarch"]
    return asyncio.run(rattler.solve([channel], wanted, platforms=platforms, virtual_packages=virtual))


def _name(record: rattler.RepoDataRecord) -> str:
    return record.name.normalized


def _move(files: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in list(files):
        file.replace(folder / file.name)
