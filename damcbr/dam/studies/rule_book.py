"""The release by the dam's rules alone: no forecast, no vote and no safety floor."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from damcbr.dam.advice.adviser import Judgement
from damcbr.dam.advice.flow_rules import FLOW_RULES
from damcbr.dam.advice.ruling import lifted_in_steps
from damcbr.dam.advice.settling import within_rules
from damcbr.dam.rules import GATE_RULES
from damcbr.dam.settings import DamSettings
from damcbr.errors import InputError, setting


def by_the_book(settings: DamSettings, usual: float) -> Callable[[Judgement], Judgement]:
    """The policy that keeps to the usual release, in m³/s, as nearly as the dam's rules allow.

    It lowers none while the pool rises, as no operator shuts the gates in a gap between two rows.
    """
    if not settings.has_procedure:
        raise InputError(f"The dam has no procedure to follow. Enter {setting('procedure')} in its settings.")
    return partial(_within_the_rules, usual=usual)


def _within_the_rules(judgement: Judgement, usual: float) -> Judgement:
    ruling, state = judgement.ruling, judgement.survey.state
    wanted = np.fmax(usual, np.where(state.may_be_rising, state.now.outflow, np.nan))
    bounds = [each for each in ruling.bounds if each.rule.code in (*GATE_RULES, *FLOW_RULES)]
    gates, outflow = within_rules(ruling.works, ruling.gates, wanted, bounds)
    ruling = replace(ruling, gates=gates, outflow=outflow, bounds=bounds, problem=None)
    return replace(judgement, ruling=lifted_in_steps(ruling))
