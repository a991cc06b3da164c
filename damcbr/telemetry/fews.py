"""The series of a PI-XML file as long tables, each with the roles of its variables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from damcbr.errors import InputError
from damcbr.notices import Code, Notice
from damcbr.quantities import FORECASTS, INFLOW, LEVEL, RAIN
from damcbr.telemetry.columns.labels import READINGS, role_of
from damcbr.telemetry.export import Export
from damcbr.telemetry.files.layout import ColumnHeading
from damcbr.telemetry.files.pi_xml import PiSeries
from damcbr.telemetry.files.text import Text
from damcbr.telemetry.findings import by_day
from damcbr.telemetry.limits import MAX_BYTES, MAX_COLUMNS
from damcbr.telemetry.options import ONE_COLUMN_ONLY, Ambiguity, ReadOptions
from damcbr.telemetry.units import size_of, unit_in
from damcbr.telemetry.words import fold, keys_mentioned, mentions, without

_FORECAST_ROLES = tuple(quantity.role for quantity in FORECASTS)


@dataclass(frozen=True, eq=False)
class Variable:
    """One parameter at one location, with a series for each issue and member."""

    name: str
    is_forecast: bool
    series: list[PiSeries]

    def __getitem__(self, field: str) -> str:
        return self.series[0][field]


Chosen = dict[str, list[Variable]]  # by role


def variables_of(series: list[PiSeries]) -> list[Variable]:
    """Each is named like "H.obs Upper (m)", and also by its step where the file has it at several."""
    groups: dict[tuple[str, bool], dict[str, list[PiSeries]]] = defaultdict(lambda: defaultdict(list))
    for each in series:
        parts = (each["parameterId"], each["qualifierId"], each["locationId"], each["units"] and f"({each['units']})")
        groups[" ".join(filter(None, parts)), _is_forecast(each)][each["timeStep"]].append(each)
    variables = [
        Variable(f"{name}, step {step}" if len(by_step) > 1 else name, is_forecast, of_step)
        for (name, is_forecast), by_step in groups.items()
        for step, of_step in by_step.items()
    ]
    if len(variables) > MAX_COLUMNS:
        raise InputError(f"The file has more than the limit of {MAX_COLUMNS:,} variables. Export fewer.")
    return variables


def names_of(variables: list[Variable]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(variable.name for variable in variables))


def tables_of(
    variables: list[Variable], options: ReadOptions, *, need_level: bool
) -> Iterator[tuple[Text, ReadOptions]]:
    """A table of spot readings, one of amounts and means, and one of forecasts, where the file has any."""
    for role, name in options.columns:
        if name and role in READINGS and not any(_is_called(each, name) for each in variables):
            raise Ambiguity(role, names_of(variables), f'There is no series "{name}". Which one holds the {role}?')
    measured, foreseen = ([each for each in variables if each.is_forecast is kind] for kind in (False, True))
    readings, forecasts = _chosen(measured, READINGS, options), _chosen(foreseen, _FORECAST_ROLES, options)
    flows = [each for each in foreseen if size_of(unit_in(each["units"]), INFLOW)]
    if flows and not forecasts[INFLOW.role] and (INFLOW.role, "") not in options.columns:
        raise Ambiguity(INFLOW.role, (*names_of(flows), ""), "Which of the forecast flows is the inflow, if any?")
    if not readings[LEVEL.role] and (need_level or not any((*readings.values(), *forecasts.values()))):
        if not measured:
            raise InputError("The file holds only forecasts. Those of rain or inflow can be imported into a project.")
        raise Ambiguity(LEVEL.role, names_of(measured), "No series names the pool's water level. Which one holds it?")
    spots = {role: [each for each in chosen if _is_spot(role, each)] for role, chosen in readings.items()}
    sums = {role: [each for each in chosen if each not in spots[role]] for role, chosen in readings.items()}
    for chosen, time in ((spots, "time"), (sums, "time ending"), (forecasts, "valid time")):
        if any(chosen.values()):
            yield _table(chosen, time, options)


def joined(exports: list[Export], variables: list[Variable]) -> Export:
    """The file's tables as one export, with a notice of the variables that had no role."""
    names = names_of(variables)
    columns = tuple(dict.fromkeys(each for export in exports for each in export.columns if each.header in names))
    notices = [notice for export in exports for notice in export.notices if notice.code is not Code.NOT_READ]
    if unread := tuple(name for name in names if not any(column.header == name for column in columns)):
        notices.append(Notice(Code.NOT_READ, headers=unread))
    observations = {key: series for export in exports for key, series in export.observations.items()}
    findings = by_day(finding for export in exports for finding in export.findings)
    clocks = tuple(span for export in exports for span in export.clocks)
    return Export(observations, findings, columns, names, notices=tuple(dict.fromkeys(notices)), clocks=clocks)


def _is_forecast(series: PiSeries) -> bool:
    """Readings that were exported with a forecast may carry its date too."""
    parameter = f"{series['parameterId']} {series['qualifierId']}"
    if series["ensembleMemberId"] or series["ensembleMemberIndex"] or mentions(parameter, "forecast", "foreseen"):
        return True
    return bool(series["forecastDate"]) and not mentions(parameter, "observed")


def _is_spot(role: str, variable: Variable) -> bool:
    return role != RAIN.role and variable["type"] not in ("accumulative", "mean")


def _is_called(variable: Variable, name: str) -> bool:
    return fold(name) in (fold(variable.name), fold(variable["parameterId"]))


def _role_of(variable: Variable) -> str | None:
    """Each agency names its own parameters, but most use a common code or a plain word."""
    parameter = f"{variable['parameterId']} {variable['qualifierId']}"
    if mentions(parameter, "simulated") and not variable.is_forecast:
        return None
    words = without(parameter, "observed", "forecast", "foreseen", "simulated")
    if codes := [role for role in keys_mentioned(words, "pi_codes") if not without(words, "pi_codes", "summary")]:
        return codes[0]
    return role_of(ColumnHeading(0, words, "", variable["units"], ()))


def _chosen(variables: list[Variable], roles: tuple[str, ...], options: ReadOptions) -> Chosen:
    """The variables for each role. Rain is read at every location, and all else only at the dam's."""
    chosen: Chosen = {}
    names = [name for _, name in options.columns if name]
    free = [each for each in variables if not any(_is_called(each, name) for name in names)]
    dam = options.dam
    for role in roles:
        given = [name for of_role, name in options.columns if of_role == role]
        found = [each for each in variables if any(_is_called(each, name) for name in given if name)]
        if not found and "" not in given:
            found = [each for each in free if _role_of(each) == role]
        if role != RAIN.role and dam:
            at_dam = [each for each in found if fold(dam) in (fold(each["locationId"]), fold(each["stationName"]))]
            # A gauge of the inflow has a location of its own, but another pool's is not this dam's.
            pools = {each["locationId"] for each in variables if _role_of(each) == LEVEL.role}
            found = at_dam or [each for each in found if given or role == LEVEL.role or each["locationId"] not in pools]
        if len(found) > 1 and role in ONE_COLUMN_ONLY:
            raise Ambiguity(role, names_of(found), f"Several series hold the {role.replace('_', ' ')}. Which is meant?")
        dam = found[0]["locationId"] if found and role == LEVEL.role else dam
        chosen[role] = found
    return chosen


def _table(chosen: Chosen, time: str, options: ReadOptions) -> tuple[Text, ReadOptions]:
    variables = [each for of_role in chosen.values() for each in of_role]
    labels = ("issued", "member") if variables[0].is_forecast else ()
    parts, lines, size = [",".join(("variable", *labels, time, "value", "flag\n")).encode()], [], 0
    for variable in variables:
        has_several = len({series["ensembleId"] for series in variable.series}) > 1
        for series in variable.series:
            cells = (variable.name, _issue_of(series), _member_of(series, has_several))[: 1 + len(labels)]
            start = "".join(f'"{cell}",' for cell in cells)
            size += len(start) * len(series.events)
            if size > MAX_BYTES:
                raise InputError(f"As a table, the file is past the limit of {MAX_BYTES // 10**6} MB. Export less.")
            parts.append("".join(f"{start}{event}\n" for event in series.events).encode())
            lines += series.lines
    columns = [("date", time), ("dam", ""), *((label, label) for label in labels)]
    columns += [(role, name) for role in READINGS for name in names_of(chosen.get(role, [])) or [""]]
    text = Text(b"".join(parts), ",", lines=lines)
    return text, replace(options, columns=tuple(columns), dam=None, decimal="point")


def _issue_of(series: PiSeries) -> str:
    """By the schema, a forecast that gives no date was made at its start."""
    return series["forecastDate"] or series["startDate"] or series.events[0].partition(",")[0]


def _member_of(series: PiSeries, among_several_ensembles: bool) -> str:
    member = series["ensembleMemberId"] or series["ensembleMemberIndex"]
    return f"{series['ensembleId']} {member}".strip() if among_several_ensembles else member
