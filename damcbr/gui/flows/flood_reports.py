"""Save the report of a flood, or of all of them."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from damcbr.app.studies.reviews import FloodReview
from damcbr.app.studies.track_records import TrackRecord
from damcbr.gui.session import Session
from damcbr.gui.widgets.files import ask_to_save
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of


def ask_to_save_report(
    parent: QWidget, session: Session, result: FloodReview | TrackRecord, name: str, kinds: list[str]
) -> None:
    def save(path: Path) -> None:
        session.jobs.write(
            lambda: result.save(path),
            lambda notices: session.told.emit(" ".join([_("Saved {path}").format(path=path), *texts_of(notices)])),
        )

    ask_to_save(parent, _("Save the report"), name, kinds, save)
