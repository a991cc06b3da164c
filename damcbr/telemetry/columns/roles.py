"""Which column plays which role."""

from collections.abc import Sequence
from dataclasses import dataclass

from damcbr.errors import InputError, _, option
from damcbr.notices import Code, Notice
from damcbr.quantities import BY_ROLE, DOWNSTREAM_LEVEL, FORECASTS, GATE_OPENING, INFLOW, LEVEL_UNITS
from damcbr.telemetry.cells import looks_like_value
from damcbr.telemetry.columns.labels import (
    EXPECTED,
    OPTIONAL,
    READINGS,
    has_numbers,
    is_gate_travel,
    is_one_column_a_gate,
    label_of,
    role_of,
    unit_of,
)
from damcbr.telemetry.columns.lift_columns import lift_columns, percent_columns
from damcbr.telemetry.columns.stations import by_headers
from damcbr.telemetry.dates.columns import date_columns
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.forecasts.labels import FORECAST_LABELS, forecast_labels, members_in
from damcbr.telemetry.options import ONE_COLUMN_ONLY, Ambiguity, ReadOptions
from damcbr.telemetry.units import size_of
from damcbr.telemetry.words import fold, mentions, without


@dataclass(frozen=True)
class Roles:
    columns: dict[str, list[ColumnHeading]]
    notices: tuple[Notice, ...]


def assign_roles(headings: Sequence[ColumnHeading], options: ReadOptions, *, need_level: bool) -> Roles:
    columns = named_columns(headings, options)
    free = [heading for heading in headings if not any(heading in named for named in columns.values())]
    columns |= forecast_labels(free, columns)
    free = [heading for heading in free if not any(heading in columns[role] for role in FORECAST_LABELS)]
    if "date" not in columns:
        columns["date"] = date_columns(free)
    if not columns["date"]:
        raise InputError(_("The readings need a date column. Choose one."))
    free = [heading for heading in free if heading not in columns["date"]]
    seems = {heading: role_of(heading, is_forecast=bool(columns["issued"])) for heading in free}
    found = {role: [heading for heading in free if seems[heading] == role] for role in READINGS}
    if "dam" not in columns:
        columns["dam"] = dam_column(free)
    if "water_level" not in columns:
        columns["water_level"] = _level_column(found["water_level"], options.dam)
    unused = [heading for heading in free if has_numbers(heading) and not seems[heading]]
    if need_level and not columns["water_level"]:
        raise _no_level([*unused, *found[DOWNSTREAM_LEVEL.role]], headings)
    rivals = [heading for heading in found["water_level"] if heading not in columns["water_level"]]
    found = {role: _not_of_rivals(found[role], columns["water_level"], rivals) for role in found}
    notices = []
    if columns["issued"]:
        columns |= _member_columns(columns, found, unused)
    if "rainfall" not in columns:
        columns["rainfall"] = by_headers(found["rainfall"])
        others = [each for each in free if mentions(each.name, "rainfall") and each not in columns["rainfall"]]
        if others and columns["rainfall"]:
            notices.append(Notice(Code.NOT_A_STATION, headers=_names(others)))
    lifts = lift_columns(found["gates"])
    if "gates" not in columns:
        counts = [gate for gate in found["gates"] if gate not in lifts and not (lifts and _is_about_opening(gate))]
        columns["gates"] = _gate_columns(counts) or lifts
    if lifts:
        columns.setdefault(GATE_OPENING.role, lifts)
    elif in_percent := percent_columns(found["gates"]):
        notices.append(Notice(Code.LIFTS_IN_PERCENT, headers=_names(in_percent)))
    found[GATE_OPENING.role] = _opening_columns(found["gates"], columns["gates"])
    for role in OPTIONAL:
        if role not in columns:
            are_parts = role not in ONE_COLUMN_ONLY and is_one_column_a_gate(found[role])
            columns[role] = found[role] if len(found[role]) == 1 or are_parts else []
            if found[role] and not columns[role]:
                notices.append(Notice(Code.SEVERAL_COLUMNS, role=role, headers=_names(found[role])))
    if not any(columns[role] for role in READINGS):
        raise _no_forecast(unused + found[INFLOW.role]) if columns["issued"] else _no_level(unused, headings)
    declined = {role for role, _ in options.columns}
    lacking = tuple(role for role in EXPECTED if not columns[role] and role not in declined)
    unused = [heading for heading in unused if heading not in columns["dam"] and not mentions(heading.name, "rainfall")]
    unused = [] if columns["issued"] and not columns["water_level"] else unused  # a forecast lacks nothing
    if lacking and unused:
        notices.append(Notice(Code.NOT_RECOGNISED, roles=lacking, headers=_names(unused)))
    return Roles(columns, tuple(notices))


def named_columns(headings: Sequence[ColumnHeading], options: ReadOptions) -> dict[str, list[ColumnHeading]]:
    columns: dict[str, list[ColumnHeading]] = {}
    for role, header in dict.fromkeys(options.columns):
        columns.setdefault(role, [])
        if not header:
            continue
        matches = [heading for heading in headings if heading.name == header]
        matches = matches or [heading for heading in headings if fold(heading.name) == fold(header)]
        if len(matches) != 1:
            prompt = _('There is no column "{header}". Which one holds the {role}?').format(
                header=header, role=role.replace("_", " ")
            )
            if role == "dam":  # a Question with that option asks for a dam, not for a column
                raise InputError(
                    _('There is no column "{header}". The columns are {headings}.').format(
                        header=header, headings=_quoted(headings)
                    )
                )
            raise Ambiguity(role, _names(headings), prompt)
        columns[role] += matches
        if role in ONE_COLUMN_ONLY and len(columns[role]) > 1:
            raise InputError(
                _("Only one column can hold the {role}, but {columns} are given.").format(
                    role=role, columns=_quoted(columns[role])
                )
            )
    return columns


def _prefer(headings: list[ColumnHeading], better: list[ColumnHeading]) -> list[ColumnHeading]:
    return better or headings


def _level_column(levels: list[ColumnHeading], dam: str | None) -> list[ColumnHeading]:
    if len(levels) > 1 and dam:
        levels = _prefer(levels, [level for level in levels if fold(dam) in fold(level.name)])
    if len(levels) > 1:
        levels = _prefer(levels, [level for level in levels if has_numbers(level) or not level.sample])
        levels = _prefer(levels, [level for level in levels if mentions(label_of(level), "water_level")])
    is_in_several_units = len({without(level.name, "units") for level in levels}) == 1
    if len(levels) > 1 and is_in_several_units and len(set(map(unit_of, levels))) == len(levels):
        return [min(levels, key=lambda level: [*LEVEL_UNITS, unit_of(level)].index(unit_of(level)))]
    if len(levels) > 1:
        raise Ambiguity(
            "water_level", _names(levels), _("Several columns hold a level. Which is the pool's water level?")
        )
    return levels


def _member_columns(
    columns: dict[str, list[ColumnHeading]], found: dict[str, list[ColumnHeading]], unused: list[ColumnHeading]
) -> dict[str, list[ColumnHeading]]:
    """By role, a column for each member. Where no header says what they hold, one that is named stands for all."""
    members = {}
    for role in (quantity.role for quantity in FORECASTS):
        named = columns.get(role)
        of_role = members_in(found[role]) if named is None else members_in(named + unused)
        if of_role and (named is None or any(each in of_role and not role_of(each) for each in named)):
            members[role] = list(of_role)
    return members


def _no_forecast(candidates: Sequence[ColumnHeading]) -> InputError:
    if not candidates:
        return InputError(_("The forecast has no column of rain or inflow. Export one of them."))
    cure = option("column", "inflow=HEADER")
    prompt = _(
        "The forecast has no single column of rain or inflow. An inflow is named with {cure}. Which holds rain?"
    ).format(cure=cure)
    return Ambiguity("rainfall", _names(candidates), prompt)


def _no_level(unused: Sequence[ColumnHeading], headings: Sequence[ColumnHeading]) -> InputError:
    if unused and all(mentions(heading.name, "forecast") for heading in unused):
        return InputError(_('The file holds a forecast and no water level. To import it, add a column "issued".'))
    for heading in unused:
        unit = unit_of(heading)
        if unit not in ("", *LEVEL_UNITS) and mentions(heading.name, "water_level", "level") and len(unused) < 4:
            return not_a_unit(heading, "water_level")
    if unused:
        return Ambiguity(
            "water_level", _names(unused), _("No header names the pool's water level. Which column holds it?")
        )
    return InputError(
        _("There is no water level column, only {headings}. Export the level as well.").format(
            headings=_quoted(headings)
        )
    )


def not_a_unit(heading: ColumnHeading, role: str) -> InputError:
    return InputError(
        _(
            'The column "{name}" is in {heading} ({value}), which cannot be read as {role}. Convert it to one of:'
            " {units}."
        ).format(
            name=heading.name,
            heading=unit_of(heading).replace("a ", "units of ", 1),
            value=heading.below or heading.name,
            role=role.replace("_", " "),
            units=", ".join(BY_ROLE[role].units),
        )
    )


def _not_of_rivals(
    headings: list[ColumnHeading], level: list[ColumnHeading], rivals: list[ColumnHeading]
) -> list[ColumnHeading]:
    """Where dams stand side by side, "Lower rain" does not belong with "Upper level"."""
    if not rivals or not level:
        return headings
    foreign = {word for rival in rivals for word in without(rival.name, "water_level", "level", "units").split()}
    foreign -= set(fold(level[0].name).split())
    return [heading for heading in headings if foreign.isdisjoint(fold(heading.name).split())]


def _gate_columns(gates: list[ColumnHeading]) -> list[ColumnHeading]:
    if is_one_column_a_gate(gates):
        return gates
    # A lone column of openings is passed on, so that the user is told why it was not read.
    gates = _prefer(gates, [gate for gate in gates if not is_gate_travel(gate)]) if len(gates) > 1 else gates
    gates = gates[:1] if all(map(is_gate_travel, gates)) else gates
    if len(gates) > 1:
        gates = _prefer(gates, [gate for gate in gates if mentions(gate.name, "gate_count")])
        gates = _prefer(gates, [gate for gate in gates if not mentions(gate.name, "gate_opening")])
    if len(gates) > 1:
        prompt = _(
            "Several columns describe gates. Which one counts the open gates? If you name several, they are added."
        )
        raise Ambiguity("gates", _names(gates), prompt)
    return gates


def _is_about_opening(gate: ColumnHeading) -> bool:
    return is_gate_travel(gate) or mentions(gate.name, "gate_opening")


def _opening_columns(about_gates: list[ColumnHeading], counts: list[ColumnHeading]) -> list[ColumnHeading]:
    """How far the gates are open. A column for each gate may give both that and their number."""
    in_lengths = [gate for gate in about_gates if size_of(unit_of(gate), GATE_OPENING)]
    unitless = [gate for gate in about_gates if not unit_of(gate) and gate not in counts]
    return in_lengths or [gate for gate in unitless if mentions(gate.name, "gate_opening")]


def dam_column(free: Sequence[ColumnHeading]) -> list[ColumnHeading]:
    named = [heading for heading in free if mentions(heading.name, "dam") and not without(heading.name, "dam", "name")]
    in_words = [heading for heading in named if heading.sample and not any(map(looks_like_value, heading.sample[:20]))]
    numbered = [heading for heading in named if all(map(str.isdigit, heading.sample)) and len(set(heading.sample)) < 50]
    return sorted(in_words or numbered, key=lambda heading: -len(set(heading.sample)))[:1]


def _names(headings: Sequence[ColumnHeading]) -> tuple[str, ...]:
    return tuple(heading.name for heading in headings)


def _quoted(headings: Sequence[ColumnHeading]) -> str:
    names = ", ".join(f'"{heading.name[:60]}"' for heading in headings[:12])
    return names + (f" and {len(headings) - 12} more" if len(headings) > 12 else "")
