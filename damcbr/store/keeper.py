"""What is done for the backups around one change."""

from pathlib import Path
from sqlite3 import Connection

from damcbr.notices import Code, Notice
from damcbr.store import backups, checksums, files, ledger
from damcbr.store.backups import Backup
from damcbr.store.ledger import Upgrade


class Keeper:
    """It is made before the change, and notes whether the backups are of the project as it then is."""

    def __init__(self, project: Path, db: Connection) -> None:
        self._project, self._folder = project, backups.folder_of(project)
        self._was_in_step = ledger.is_in_step(backups.ledger_in(self._folder, backups.identity_of(db)), db)
        self._sources_before = checksums.totals(db).get("sources")
        self._copies_all = True

    def finds_whole(self, db: Connection) -> bool:
        """Decide what to copy, and check that much. Call it just before the change is committed."""
        if self._was_in_step and (own := backups.of_project(self._project, backups.identity_of(db))):
            has_new_readings = checksums.totals(db).get("sources") != self._sources_before
            self._copies_all = backups.is_due(self._project, own[0], has_new_readings=has_new_readings)
        if self._copies_all:
            return files.is_whole(db)
        return all(checksums.hold_for(db, table) for table in ledger.REWRITTEN)

    def back_up(self, db: Connection, upgrade: Upgrade) -> list[Notice]:
        """Copy the committed change, and return what the user should hear of it."""
        identity = backups.identity_of(db)
        if not self._copies_all:
            ledger.extend(backups.ledger_in(self._folder, identity), db)
            return []
        self._folder.mkdir(exist_ok=True)
        notices = [] if self._was_in_step else self._settle(db, backups.of_project(self._project, identity), upgrade)
        ledger.write(backups.ledger_in(self._folder, identity), db)
        backups.add(self._project, db.serialize(), identity)
        return notices

    def _settle(self, db: Connection, own: list[Backup], upgrade: Upgrade) -> list[Notice]:
        """The file may be an older copy, whose successor must outlast the rotation; or it may have been renamed."""
        if (backup := backups.newest_whole(own)) is None:
            return []
        content = backup.path.read_bytes()
        with files.in_memory(content) as copy:
            is_older = not ledger.holds_all_of(db, copy) or ledger.entries_lacking(backup.ledger, db) > 0
        if backup.path.parent != self._folder:
            if not is_older:
                backups.take_over(self._project, own)
            return []
        if not is_older:
            return []
        places = files.places_beside(self._folder / self._project.name, "later")
        place = next(place for place in places if not place.exists())
        files.write_whole(place, ledger.rebuilt(backup.ledger, content, upgrade).content)
        return [Notice(Code.LATER_KEPT, place=str(place))]
