"""Read what a project holds."""

from functools import partial
from typing import TypeVar

from damcbr.app.dam_state import DamState
from damcbr.app.intake.observations import sourced_in_project
from damcbr.dam.record import Record
from damcbr.quantities import MEASURED
from damcbr.series.quality import checked
from damcbr.store import days, documents, log, observations, refused, sources
from damcbr.store.moves import moves_in, warnings_in
from damcbr.store.project import Project

AnyDam = TypeVar("AnyDam", bound=DamState)


def read_project(project: Project, kind: type[AnyDam]) -> AnyDam:
    """The dam by itself, with nothing from the project of a dam above."""
    with project.reading(checked=True) as db:
        vouched, cells_refused, entries = log.vouched(db), refused.current(db), log.entries(db)
        readings = checked(days.current(db), vouched, cells_refused)
        settings, simulated, scenarios = documents.settings(db), documents.is_simulated(db), documents.scenarios(db)
        last_import, revision, stamp = sources.last_import(db), sources.revision(db), project.stamp()
        moves, notices = moves_in(entries), (*project.notices, *project.if_older_copy(db))
        measured = observations.in_force(db, None, {quantity.name for quantity in MEASURED})
        steps = days.steps(db)
    return kind(
        project.path,
        Record(readings, settings, log.left_out(entries), measured, moves, vouched, cells_refused, steps=steps),
        partial(sourced_in_project, project, revision),
        simulated,
        project,
        notices=notices,
        log=entries,
        scenarios=scenarios,
        last_import=last_import.name if last_import and not simulated else None,
        stamp=stamp,
        warnings_given=warnings_in(entries),
    )
