"""The manual that goes with a bundle."""

import re
import shutil
from pathlib import Path

_LINK = re.compile(r"\]\((?!http)([^)#]+)")


def copy_manual(root: Path, folder: Path) -> None:
    """The README, the changelog and all that they link to, laid out as in the project, so that no link is dead.

    The samples go too, as the manual's commands name them.
    """
    shutil.copytree(root / "sample_data", folder / "sample_data", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    waiting = [root / "README.md", root / "CHANGELOG.md"]
    while waiting:
        file = waiting.pop().resolve()
        copy = folder / file.relative_to(root)
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
            if file.suffix == ".md":
                waiting += [file.parent / link for link in _LINK.findall(file.read_text("utf-8"))]
