"""Why a watched folder's file waits."""

from pathlib import Path

from damcbr.present.text.language import _


def new_kind() -> str:
    return _("No file with these columns has been imported yet. Check the first, and the others follow by themselves.")


def unended_line() -> str:
    return _("Its last line may be half written. The lines before it are imported.")


def lost_folder(folder: Path, cause: str | None) -> str:
    return _("The watched folder {folder} cannot be read ({cause}). No readings are coming in.").format(
        folder=folder, cause=cause
    )


def undone_before() -> str:
    return _("Its last import was undone, and the wrong lines may still be in it.")
