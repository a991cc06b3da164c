"""The release by the dam's rules alone: no forecast, no vote and no safety floor."""

from dataclasses import replace

import numpy as np

from damcbr.dam.advice.adviser import Judgement
from damcbr.dam.advice.flow_rules import FLOW_RULES
from damcbr.dam.advice.ruling import lifted_in_steps
from damcbr.dam.advice.settling import within_rules
from damcbr.dam.rules import GATE_RULES
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError, setting


def check_has_rules(settings: DamSettings) -> None:
    """Raise InputError if no rule of the dam would ever move its release."""
    if not (settings.procedure or settings.at_least or settings.at_most):
        raise InputError(f"The dam has no procedure to follow. Enter {setting('procedure')} in its settings.")


def by_the_book(judgement: Judgement, usual: float) -> Judgement:
    """One moment's judgement with the release nearest to the usual one, in m³/s, that the dam's rules allow."""
    ruling = judgement.ruling
    bounds = [each for each in ruling.bounds if each.rule.code in (*GATE_RULES, *FLOW_RULES)]
    gates, outflow = within_rules(ruling.works, ruling.gates, np.array([usual]), bounds)
    ruling = replace(ruling, gates=gates, outflow=outflow, bounds=bounds, problem=None)
    return replace(judgement, ruling=lifted_in_steps(ruling))
