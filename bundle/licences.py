"""The list of all that a bundle holds, with each part's licence."""

import csv
import json
import re
import shutil
from dataclasses import dataclass
from email.message import Message
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import cast

from bundle.systems import WINDOWS, System

_GNU_TEXTS = Path(__file__).with_name("gnu")  # the packages of Qt and GCC name these licences but do not hold them
_EMBEDDED_TEXTS = Path(__file__).with_name("embedded")
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licence: str
    home: str
    texts: dict[str, Path]  # by their names in the bundle


def conda_component(package: Path) -> Component:
    index, about = (json.loads((package / "info" / name).read_bytes()) for name in ("index.json", "about.json"))
    texts = {
        file.relative_to(folder).as_posix(): file
        for folder in (package / "info/licenses", package / "share/licenses")
        for file in folder.rglob("*")
        if file.is_file()
    }
    return Component(index["name"], index["version"], index.get("license", ""), about.get("home", ""), texts)


def wheel_components(site_packages: Path) -> list[Component]:
    return [_wheel_component(wheel) for wheel in distributions(path=[str(site_packages)])]


def _wheel_component(wheel: Distribution) -> Component:
    metadata = cast(Message, wheel.metadata)
    classified = [line.split(" :: ")[-1] for line in metadata.get_all("Classifier", []) if line.startswith("License")]
    licence = metadata.get("License-Expression") or ", ".join(classified) or metadata.get("License", "").split("\n")[0]
    texts = {
        "/".join(file.parts[1:]).removeprefix("licenses/"): Path(file.locate())
        for file in wheel.files or []
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search("/".join(file.parts[1:]))
    }
    links = [link.split(",")[-1].strip() for link in metadata.get_all("Project-URL", [])]
    return Component(wheel.name, wheel.version, licence, metadata.get("Home-page") or next(iter(links), ""), texts)


def embedded_components(system: System) -> list[Component]:
    """The parts that are inside another's files, whose packages do not hold their notices."""
    parts = [
        ("Libertinus", "in-typst", "OFL-1.1", "https://github.com/alerque/libertinus"),
        (
            "NewComputerModern",
            "in-typst",
            "GUST Font License; GPL-3.0 with exceptions",
            "https://ctan.org/pkg/newcomputermodern",
        ),
        ("DejaVu", "in-typst", "Bitstream-Vera", "https://dejavu-fonts.github.io"),
        ("ICU", "in-Qt-and-typst", "Unicode-DFS-2016", "https://icu.unicode.org"),
    ]
    if system is WINDOWS:
        parts.append(("launchers", "of-distlib", "BSD-2-Clause", "https://github.com/pypa/distlib"))
    return [
        Component(name, version, licence, home, {text.name: text for text in (_EMBEDDED_TEXTS / name).iterdir()})
        for name, version, licence, home in parts
    ]


def write_licences(components: list[Component], folder: Path) -> None:
    folder.mkdir()
    with (folder / "contents.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["name", "version", "licence", "home"])
        for component in sorted(components, key=lambda component: component.name.lower()):
            table.writerow([component.name, component.version, component.licence, component.home])
            gnu = {text.name: text for text in _GNU_TEXTS.iterdir() if text.stem in component.licence}
            for name, text in (component.texts | gnu).items():
                copy = folder / f"{component.name}-{component.version}" / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(text, copy)
