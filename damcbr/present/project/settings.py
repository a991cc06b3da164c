"""The dam's settings in words."""

from collections.abc import Iterable

from damcbr.dam.operations.downstream import Contact
from damcbr.dam.settings import HOLDS, DamSettings, Holds
from damcbr.present.shift.downstream import contact_text
from damcbr.present.text.formats import Units, day_of_year_text, gates_text, minutes_text, name_text
from damcbr.present.text.language import N_, _, in_english, ngettext, own_digits

# Each asks for a setting, and says what it will improve.
SET_UP_QUESTIONS = {
    "danger_level": N_("What is this dam's danger level? Until you give it, the advice does not try to stay under it."),
    "gate_count": N_("How many gates has it? The advice can then use them all, even more than were ever open."),
    "pool_area": N_("What is the pool's area? The advice can then work out how fast a flood will fill it."),
    "gate_discharge": N_("What does one open gate pass? The advice can then work out how many a flood needs."),
    "gate_width": N_("How wide is a gate, and where is the crest? The advice can then give each gate's lift."),
    "lowest_level": N_("How far may the pool be drawn down for a coming flood? The advice will not go under that."),
    "safe_flow": N_("What flow does the river below take without harm? The advice will try to stay under it."),
    "rule_curve": N_("Has the dam a rule curve? The advice will lead the pool back to it after a flood."),
    "warning_list": N_("Who must be warned before more is released? The advice will leave them their time."),
    "procedure": N_("Has the dam a written procedure? The advice will keep to it, and name the row that decides."),
}


def setting_text(settings: DamSettings, name: str) -> str:
    value, units = getattr(settings, name), Units.of(settings)
    if value in (None, (), ""):
        return _("none")
    match HOLDS[name]:
        case Holds.LEVEL | Holds.LENGTH:
            return units.level(value)
        case Holds.FLOW:
            return f"{_number(value)} m³/s"
        case Holds.FLOW_AN_HOUR:
            return _("{rise} an hour").format(rise=f"{_number(value)} m³/s")
        case Holds.LENGTH_A_DAY:
            return _("{fall} a day").format(fall=units.level(value))
        case Holds.PROCEDURE:
            return ngettext("{count} row", "{count} rows", len(value)).format(count=len(value))
        case Holds.AREA:
            return f"{_number(value)} km²"
        case Holds.CHANCE:
            return f"{_number(100 * value)}%"
        case Holds.CONTACTS:
            line = _("{contact} {lead} before")
            return ", ".join(
                line.format(contact=contact_text(Contact(*row)), lead=minutes_text(row[-1])) for row in value
            )
        case Holds.TABLE:
            line = _("{count} rows, from {low} to {high}")
            return line.format(count=len(value), low=units.level(min(value)[0]), high=units.level(max(value)[0]))
        case Holds.GATES_BY_LEVEL:
            line = _("{gates} from {level}") if name == "at_least" else _("{gates} up to {level}")
            return ", ".join(line.format(gates=gates_text(gates), level=units.level(level)) for level, gates in value)
        case Holds.LEVEL_BY_DAY:
            return ", ".join(f"{day_of_year_text(month, day)} {units.level(level)}" for month, day, level in value)
    return ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)


@in_english()
def settings_text(settings: DamSettings) -> str:
    """Each setting that is set, with its value."""
    return "; ".join(f"{name_text(name)}: {setting_text(settings, name)}" for name in HOLDS if getattr(settings, name))


def changes_text(old: DamSettings, new: DamSettings, names: Iterable[str]) -> str:
    return "; ".join(f"{name_text(name)}: {setting_text(old, name)} → {setting_text(new, name)}" for name in names)


def _number(value: float) -> str:
    return own_digits(f"{value:g}")
