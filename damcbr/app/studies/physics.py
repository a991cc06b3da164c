"""What is known of the dam's pool and spillway."""

from dataclasses import dataclass
from datetime import date
from functools import partial

from damcbr.app.dam import Dam
from damcbr.dam.arrays import known
from damcbr.dam.control.procedure_table import Article
from damcbr.errors import InputError
from damcbr.present.plots.drawing import Chart
from damcbr.present.plots.physics import draw_physics
from damcbr.present.plots.procedure import draw_procedure
from damcbr.present.studies.physics import parts_of
from damcbr.present.text.formats import day_of_year_text
from damcbr.present.text.language import _
from damcbr.present.text.sentences import texts_of


@dataclass(frozen=True)
class PhysicsOverview:
    parts: list[str]
    warnings: list[str]
    chart: Chart


def overview(dam: Dam) -> PhysicsOverview:
    """The physics that the advice now uses."""
    water = dam.record.water
    physics, levels = water.physics(), known(water.in_hindsight.level_in_hindsight)
    if not len(levels):
        raise InputError(_("The project has no water level yet. Import one."))
    draw = partial(draw_physics, physics=physics, levels=(levels.min(), levels.max()), settings=dam.settings)
    chart = Chart(_("The curves in use, over the record's points"), draw, dam.name)
    return PhysicsOverview(parts_of(physics, levels[-1], dam.units), texts_of(physics.notices, dam.units), chart)


def procedure_chart(dam: Dam, procedure: tuple[Article, ...], day: date) -> Chart:
    """What this procedure, which need not be saved yet, would ask of the dam on a day."""
    levels = [level for _stage, level in dam.settings.stages]
    if not dam.is_empty and len(read := known(dam.record.history.level)):
        levels += [read.min(), read.max()]
    draw = partial(draw_procedure, procedure=procedure, day=day, levels=levels, units=dam.units)
    return Chart(
        _("What the procedure asks for on {day}").format(day=day_of_year_text(day.month, day.day)), draw, dam.name
    )
