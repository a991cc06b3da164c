"""The names of the plans, and the labels that mark a study as a scenario."""

from damcbr.dam.studies.plans import Plan
from damcbr.present.text.language import N_

PLAN_NAMES = {
    Plan.FOLLOW: N_("Follow the advice"),
    Plan.HOLD: N_("Hold today's release"),
    Plan.OWN: N_("Your own plan"),
    Plan.LEAST: N_("Least release"),
    Plan.HAPPENED: N_("What happened"),
    Plan.HINDSIGHT: N_("Hindsight"),
    Plan.PROCEDURE: N_("The procedure alone"),
}
SCENARIO_LABEL = N_("Scenario: not a forecast, and not what happened")
REPLAY_LABEL = N_("Scenario: the real flood beside releases that were not made")
FLOODS_LABEL = N_("Scenario: the real floods beside releases that were not made")
