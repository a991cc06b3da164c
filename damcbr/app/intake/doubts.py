"""What is asked of whoever types or records a value that the quality checks doubt."""

from collections.abc import Sequence

from damcbr.app.dam_state import DamState
from damcbr.errors import InputError
from damcbr.present.text.formats import name_text
from damcbr.present.text.language import _
from damcbr.present.text.sentences import text_of
from damcbr.telemetry.findings import Finding


class Doubt(InputError):
    """A value fails a quality check. The operator may insist on it."""


def doubts_text(dam: DamState, doubts: Sequence[Finding]) -> str:
    wrong = _("The {reading} reading looks wrong: {reason}.")
    said = (wrong.format(reading=name_text(each.field), reason=text_of(each.reason, dam.units)) for each in doubts)
    return " ".join([*said, _("Check it.")])
