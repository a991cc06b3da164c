"""The dam's settings in words."""

from collections.abc import Iterable

from damcbr.dam.operations.downstream import Contact
from damcbr.dam.settings import HOLDS, DamSettings, Holds
from damcbr.present.shift.downstream import contact_text
from damcbr.present.text.formats import Units, day_of_year_text, gates_text, minutes_text, name_text
from damcbr.present.text.language import N_, in_english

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
        return "none"
    match HOLDS[name]:
        case Holds.LEVEL | Holds.LENGTH:
            return units.level(value)
        case Holds.FLOW:
            return f"{value:g} m³/s"
        case Holds.FLOW_AN_HOUR:
            return f"{value:g} m³/s an hour"
        case Holds.LENGTH_A_DAY:
            return f"{units.level(value)} a day"
        case Holds.PROCEDURE:
            return "1 row" if len(value) == 1 else f"{len(value)} rows"
        case Holds.AREA:
            return f"{value:g} km²"
        case Holds.CHANCE:
            return f"{100 * value:g}%"
        case Holds.CONTACTS:
            return ", ".join(f"{contact_text(Contact(*row))} {minutes_text(row[-1])} before" for row in value)
        case Holds.TABLE:
            return f"{len(value)} rows, from {units.level(min(value)[0])} to {units.level(max(value)[0])}"
        case Holds.GATES_BY_LEVEL:
            word = "from" if name == "at_least" else "up to"
            return ", ".join(f"{gates_text(gates)} {word} {units.level(level)}" for level, gates in value)
        case Holds.LEVEL_BY_DAY:
            return ", ".join(f"{day_of_year_text(month, day)} {units.level(level)}" for month, day, level in value)
    return ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)


@in_english()
def settings_text(settings: DamSettings) -> str:
    """Those that are set."""
    return "; ".join(f"{name_text(name)}: {setting_text(settings, name)}" for name in HOLDS if getattr(settings, name))


@in_english()
def changes_text(old: DamSettings, new: DamSettings, names: Iterable[str]) -> str:
    return "; ".join(f"{name_text(name)}: {setting_text(old, name)} → {setting_text(new, name)}" for name in names)
