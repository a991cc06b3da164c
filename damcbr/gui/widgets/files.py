"""Asking for files, without holding up the event loop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from damcbr.app.intake.watched_folders import SUFFIXES
from damcbr.app.output.exports import file_name
from damcbr.present.text.language import N_, _

_PATTERNS = " ".join(f"*{suffix}" for suffix in SUFFIXES)
READINGS = N_("Readings") + f" ({_PATTERNS})"
TABLES = N_("Tables") + f" ({_PATTERNS})"
PROJECTS = N_("damcbr project") + " (*.damcbr)"
PROJECTS_AND_READINGS = N_("Projects and readings") + f" (*.damcbr {_PATTERNS})"
ANY = N_("All files") + " (*)"
CSV, PDF = N_("CSV table") + " (*.csv)", "PDF (*.pdf)"


def ask_to_open(
    parent: QWidget, title: str, kinds: list[str], chosen: Callable[[list[Path]], None], *, many: bool = False
) -> None:
    dialog = _dialog(parent, title, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, chosen: Callable[[Path], None]) -> None:
    dialog = _dialog(parent, title, [])
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()


def ask_to_save(
    parent: QWidget, title: str, name: str, kinds: list[str], chosen: Callable[[Path], None]
) -> QFileDialog:
    dialog = _dialog(parent, title, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(_suffix(kind)))
    dialog.setDefaultSuffix(_suffix(kinds[0]))
    dialog.selectFile(file_name(name))
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()
    return dialog


def _dialog(parent: QWidget, title: str, kinds: list[str]) -> QFileDialog:
    dialog = QFileDialog(parent, title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setNameFilters([_translated(kind) for kind in kinds])
    return dialog


def _translated(kind: str) -> str:
    name, bracket, patterns = kind.partition(" (")
    return _(name) + bracket + patterns


def _suffix(kind: str) -> str:
    return kind.rpartition("*.")[2].rstrip(")")
