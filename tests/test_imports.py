"""No module leads back to itself, even by an import that is late or only for types."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_there_is_no_circle_of_imports():
    files = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in ROOT.glob("damcbr/**/*.py")
    }
    imports = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                imports[module] |= {name if name in files else node.module for name in names}
    assert "damcbr.app.dam_state" in imports["damcbr.app.dam"]
    TopologicalSorter(imports).prepare()  # raises a CycleError that names the circle
