"""Whether stated lifts suit the dam's gates, and agree with what else was stated."""

import math
from collections.abc import Sequence
from dataclasses import replace

from damcbr.dam.operations.stated_release import StatedRelease
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError, _, setting
from damcbr.quantities import LEVEL, MAX_GATES, MAX_LIFT, SHUT_LIFT

_ROUNDING = 0.051  # m; a summed opening is shown with one decimal


def check_lifts(settings: DamSettings, lifts: Sequence[float]) -> None:
    """Raise InputError for lifts, in m, that the dam's gates cannot have."""
    count = settings.gate_count or MAX_GATES
    if not lifts:
        raise InputError(_("No lift is given. Give one for each gate, such as 2, 2, 0, 1.5."))
    if len(lifts) > count:
        raise InputError(
            _("{lifts} lifts are given, but the dam has at most {count} gates. Give one for each.").format(
                lifts=len(lifts), count=count
            )
        )
    for gate, lift in enumerate(lifts, 1):
        check_lift(settings, gate, lift)


def check_lift(settings: DamSettings, gate: int, lift: float) -> None:
    """Raise InputError for a lift, in m, that this gate cannot have."""
    height = settings.gate_height or MAX_LIFT
    values = {"gate": gate, "lift": _length(settings, lift), "height": _length(settings, height)}
    if not math.isfinite(lift) or lift < 0:
        refusal = _("The lift of gate {gate} is {lift}. Give 0 for a shut gate, and more for an open one.")
    elif lift < height + SHUT_LIFT:
        return
    elif settings.gate_height:
        refusal = _("The lift of gate {gate} is {lift}, but {setting} is {height}.")
    else:
        refusal = _("The lift of gate {gate} is {lift}, but no gate lifts more than {height}.")
    raise InputError(refusal.format(setting=setting("gate_height"), **values))


def with_lifts(settings: DamSettings, release: StatedRelease, lifts: Sequence[float]) -> StatedRelease:
    """The release with these lifts in m. Raises InputError if its gates or its opening say otherwise."""
    check_lifts(settings, lifts)
    lifted = replace(release, openings=tuple(lift if lift >= SHUT_LIFT else 0.0 for lift in lifts))
    cure = _("Correct one of them, or give the lifts alone.")
    if release.gates not in (None, lifted.gates):
        raise InputError(
            _("The number of open gates is {gates}, but by the lifts it is {lifted}. {cure}").format(
                gates=release.gates, lifted=lifted.gates, cure=cure
            )
        )
    if release.opening is not None and abs(release.opening - sum(lifts)) > _ROUNDING:
        given, summed = _length(settings, release.opening), _length(settings, sum(lifts))
        raise InputError(
            _("The opening is {given}, but the lifts add up to {summed}. {cure}").format(
                given=given, summed=summed, cure=cure
            )
        )
    return lifted


def _length(settings: DamSettings, metres: float) -> str:
    return f"{round(metres / LEVEL.units[settings.level_unit], 3):g} {settings.level_unit}"
