"""Builds damcbr for a PC with no Python, no network and no administrator. See bundle/README.md."""

import argparse
import compileall
import shutil
import subprocess
import sys
from pathlib import Path
from py_compile import PycInvalidationMode
from tempfile import TemporaryDirectory

from bundle.archives import pack
from bundle.launchers import write_launchers
from bundle.licences import embedded_components, wheel_components, write_licences
from bundle.manual import copy_manual
from bundle.runtime import install_runtime, typst_component
from bundle.systems import PYTHON_VERSION, QT, SYSTEMS, System
from bundle.trimming import trim
from damcbr import __version__

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bundle", description="Build damcbr's offline bundles.")
    parser.add_argument("--only", choices=SYSTEMS, help="build for this system alone")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="the folder for the bundles (dist)")
    parser.add_argument("--channel", default="conda-forge", help="conda-forge, or the address of your mirror of it")
    parser.add_argument("--compression", type=int, choices=range(10), default=6, metavar="0-9", help="1 is quick (6)")
    options = parser.parse_args()
    if sys.platform != "linux":
        parser.error("both bundles are built on Linux. On Windows, use WSL.")
    for system in [SYSTEMS[options.only]] if options.only else SYSTEMS.values():
        print(f"Building for {system.name}…", file=sys.stderr)
        with TemporaryDirectory(prefix="damcbr-bundle-") as scratch:
            folder = assemble(system, Path(scratch), options.channel)
            print(pack(system, folder, options.output, options.compression))


def assemble(system: System, scratch: Path, channel: str) -> Path:
    folder = scratch / f"damcbr-{__version__}"
    runtime = folder / "runtime"
    site_packages = runtime / system.site_packages
    components = install_runtime(system, runtime, channel, scratch / "conda")
    install_damcbr(system, site_packages, scratch / "wheel")
    components += wheel_components(site_packages)
    typst = next(component for component in components if component.name == "typst")
    components.append(typst_component(typst.version, channel, scratch / "conda"))
    write_licences(components + embedded_components(system), folder / "licences")
    write_launchers(system, folder)
    trim(system, runtime)
    # Checked by content, as unpacking changes the files' times, and a read-only folder could not keep new bytecode.
    compileall.compile_dir(
        site_packages.parent, quiet=1, stripdir=folder, invalidation_mode=PycInvalidationMode.CHECKED_HASH
    )
    shutil.copyfile(Path(__file__).with_name("README.txt"), folder / "README.txt")
    copy_manual(ROOT, folder / "manual")
    return folder


def install_damcbr(system: System, site_packages: Path, scratch: Path) -> None:
    """The project's own wheel, with whatever pyproject.toml says that it needs on that system."""
    uv("build", "--wheel", "--out-dir", scratch, ROOT)
    target: list[str | Path] = [
        "--python-platform",
        system.wheel_platform,
        "--python-version",
        PYTHON_VERSION,
        "--target",
        site_packages,
    ]
    (wheel,) = scratch.glob("*.whl")  # with the peers of Compare, as nothing can be installed later
    uv("pip", "install", *target, "--only-binary", ":all:", "--link-mode", "copy", f"{wheel}[sklearn]", QT)


def uv(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *words, "--python", sys.executable], check=True)


if __name__ == "__main__":
    main()
