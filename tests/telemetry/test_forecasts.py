"""Forecasts in files: any interval, members, leads, totals and rates."""

import numpy as np
import pandas as pd
import pytest

from damcbr.errors import InputError
from damcbr.series.daily import days_of
from damcbr.series.forecasts import daily_forecasts
from damcbr.series.merging import overlaid
from damcbr.telemetry.options import Ambiguity

ISSUED = pd.Timestamp("2021-06-01 06:00")
HOUR = pd.Timedelta(hours=1)
RUN = [(0, 6, 2), (6, 12, 10), (12, 18, 0), (18, 24, 6)]


def at(hours):
    return f"{ISSUED + hours * HOUR:%Y-%m-%d %H:%M}"


def timed(header, values, hours=(6, 12, 18, 24)):
    rows = (f"{at(0)},{at(hour)},{value}\n" for hour, value in zip(hours, values, strict=True))
    return f"issued,valid time,{header}\n" + "".join(rows)


def by_lead(header, leads):
    return f"{header},rain (mm)\n" + "".join(f"{at(0)},{lead},{row[2]}\n" for lead, row in zip(leads, RUN, strict=True))


def spans(forecasts):
    """Each value, after the hours from the issue to its start and its end."""
    assert (forecasts.issued == ISSUED).all()
    return [((row.start - ISSUED) / HOUR, (row.end - ISSUED) / HOUR, row.value) for row in forecasts.itertuples()]


@pytest.fixture
def kept(read):
    return lambda text: read(text, need_level=False).forecasts


@pytest.mark.parametrize(
    "text",
    [
        timed("rain (mm)", [2, 10, 0, 6]),
        timed("rain (mm)", [6, 0, 10, 2], (24, 18, 12, 6)),
        timed("accumulated rain (mm)", [2, 12, 12, 18]),
        timed("accumulated rain (mm)", [0, 2, 12, 11.99, 18], (0, 6, 12, 18, 24)),
        timed("accumulated rain 6 h (mm)", [2, 10, 0, 6]),
        timed("rain (mm/day)", [8, 40, 0, 24]),
        timed("rain north,rain south", ["1,3", "5,15", "0,0", "6,6"]),
        by_lead("issued,lead time (h)", [6, 12, 18, 24]),
        by_lead("init time,step", ["+6h", "+12h", "+18h", "+24h"]),
        by_lead("issued,step", ["0 days 06:00:00", "0 days 12:00:00", "0 days 18:00:00", "1 days 00:00:00"]),
        by_lead("date,forecast hour", [6, 12, 18, 24]),
        by_lead("Run,Lead hours", [6, 12, 18, 24]),
        by_lead("issued,hour", [6, 12, 18, 24]),
        "issued,from,to,rain\n" + "".join(f"{at(0)},{at(start)},{at(end)},{value}\n" for start, end, value in RUN),
        timed("rain", [2, 10, 0, 6]).replace("issued", "Forecast date"),
        timed("level,rain", ["29,2", "29,10", "30,0", "30,6"]),
        by_lead("issued,lead (days)", [0.25, 0.5, 0.75, 1]),
        "valid time,hours ahead,rain\n" + "".join(f"{at(end)},{end},{value}\n" for _, end, value in RUN),
        "issued,lead (h),variable,value\n" + "".join(f"{at(0)},{end},rain,{value}\n" for _, end, value in RUN),
        "issue date,issue time,time,rain\n" + "".join(f"2021-06-01,06:00,{at(row[1])},{row[2]}\n" for row in RUN),
    ],
)
def test_one_run_in_any_layout(read, text):
    made = read(text, need_level=False)
    assert spans(forecasts := made.forecasts) == RUN and "flags" not in " ".join(made.notes)
    assert not forecasts.by_day.any() and set(forecasts.member) == {""} and set(forecasts.quantity) == {"rain"}


STORM = np.array([1, 2, 4, 3, 6, 2, 5, 7, 3, 1, 2, 1, 1, 2, 1, 0.5] * 2)  # every three hours


def reset_every(hours, header, offset=0):
    ends = 3 * np.arange(1, len(STORM) + 1)
    return timed(header, pd.Series(STORM).groupby((ends - 1 + offset) // hours).cumsum(), ends)


@pytest.mark.parametrize(("hours", "offset"), [(6, 0), (12, 0), (24, 0), (24, 6), (24, 15)])
@pytest.mark.parametrize("header", ["accumulated rain (mm)", '"cumulative rain, reset every {} h"'])
def test_a_total_that_is_reset_gives_the_rain_of_each_step(kept, hours, offset, header):
    assert kept(reset_every(hours, header.format(hours), offset)).value.tolist() == STORM.tolist()


@pytest.mark.parametrize(
    "text",
    [
        timed("accumulated rain", [1, 3, 7, 9, 2, 4], range(6, 37, 6)),
        timed("rain", [0, 0, 12, 20, 3, 8, 9, 9], range(6, 49, 6)),
        reset_every(6, "rain"),
        reset_every(24, "APCP"),
        timed("accumulated rain", [2, 10, 0, 6]),
    ],
)
def test_resets_that_nothing_settles_are_asked_about(read, kept, text):
    with pytest.raises(Ambiguity, match="starts again") as asked:
        kept(text)
    named = read(text, need_level=False, columns=(("rainfall", asked.value.choices[0]),))
    assert named.forecasts.value.tolist() == [float(line.split(",")[-1]) for line in text.splitlines()[1:]]


@pytest.mark.parametrize("header", ["rain", "accumulated rain"])
def test_a_storm_that_dies_away_is_no_total(kept, header):
    assert kept(timed(header, STORM, range(3, 97, 3))).value.tolist() == STORM.tolist()


@pytest.mark.parametrize(("usual", "mark"), [("", "F"), ("A", "P"), ("Observed", "Estimate"), ("", "est.")])
def test_an_unclear_mark_on_the_last_rows_is_asked_about(read, usual, mark):
    def table(*marks):
        return "date,level,type\n" + "".join(f"2021-06-0{day},29.1,{each}\n" for day, each in enumerate(marks, 1))

    with pytest.raises(Ambiguity, match="readings or a forecast"):
        read(text := table(usual, usual, usual, mark, mark))
    assert [len(read(text, marked_rows=answer).days) for answer in ("forecast", "readings")] == [3, 5]
    assert len(read(table(usual, mark, usual, mark, mark)).days) == len(read(table(*[mark] * 5)).days) == 5
    assert len(read(f"{mark} = not yet checked\n{text}").days) == 5


def test_a_rate_holds_through_steps_that_widen(kept):
    forecasts = kept(timed("rain rate (mm/h)", [1, 1, 2, 2], (1, 2, 5, 11)))
    assert spans(forecasts) == [(0, 1, 1), (1, 2, 1), (2, 5, 6), (5, 11, 12)]


def test_a_blank_is_unknown_unless_the_row_is_another_quantitys(kept):
    assert spans(kept(timed("rain (mm/h)", [1, "", 1, 1]))) == [(0, 6, 6), (12, 18, 6), (18, 24, 6)]
    both = kept(timed("rain,inflow", [",50", "4,60", ",70", "8,80"]))
    assert spans(both) == [(0, 12, 4), (12, 24, 8), (0, 6, 50), (6, 12, 60), (12, 18, 70), (18, 24, 80)]


@pytest.mark.parametrize(
    "text",
    [
        "issued,date,member,{0}\n2021-06-01,2021-06-02,1,5\n2021-06-01,2021-06-02,2,9\n",
        "issued,lead (days),ensemble member,{0}\n2021-06-01,1,1,5\n2021-06-01,1,2,9\n",
        "issued,date,realization,variable,value\n2021-06-01,2021-06-02,1,{0},5\n2021-06-01,2021-06-02,2,{0},9\n",
        "issued,date,{0}_member01,{0}_member02\n2021-06-01,2021-06-02,5,9\n",
        "issued,date,{0} m1,{0} m2,{0} mean\n2021-06-01,2021-06-02,5,9,7\n",
    ],
)
@pytest.mark.parametrize("quantity", ["rain", "inflow"])
def test_every_member_is_kept(kept, text, quantity):
    forecasts = kept(text.format(quantity))
    assert forecasts[["member", "quantity", "value"]].to_numpy().tolist() == [["1", quantity, 5], ["2", quantity, 9]]
    assert forecasts.by_day.all() and (forecasts.start == "2021-06-02").all() and (forecasts.end == "2021-06-03").all()
    assert daily_forecasts(forecasts).value.tolist() == [7]


def test_members_are_not_judged_as_stations(read, kept):
    rows = [f"{hour % 5 * 3.5},0,{hour % 2}" for hour in range(1, 41)]
    assert kept(timed("rain e1,rain e2,rain e3", rows, range(1, 41))).member.nunique() == 3
    with pytest.raises(Ambiguity, match="Which holds rain"):
        kept(text := timed("member 1,member 2,member 3", rows, range(1, 41)))
    named = read(text, columns=(("inflow", "member 1"),), need_level=False).forecasts
    assert named.member.nunique() == 3 and set(named.quantity) == {"inflow"}


def test_lead_in_the_water_is_no_lead_time(read):
    assert read("date,level,lead (mg/l)\n2021-06-01,29.1,3\n").days.level.tolist() == [29.1]


def test_members_under_an_unknown_header_are_asked_about(kept):
    rows = "".join(f"2021-06-01,2021-06-0{day},{name},{day + len(name)}\n" for name in ("a", "bb") for day in (2, 3))
    with pytest.raises(Ambiguity, match="Which column names the member") as asked:
        kept(f"issued,date,lauf,rain\n{rows}")
    assert asked.value.choices == ("lauf",)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (timed("rain", [1, 2], (-12, -6)), "ends in the past: it was issued at 2021-06-01 06:00, but ends at"),
        ("issued,date,rain\n2021-06-01,2021-05-20,4\n", "ends in the past"),
        (timed("rain", [1, 2], (2000, 2006)), "no value for the 60 days"),
        (by_lead("issued,lead", [1, 2, 3, 4]), "hours or days"),
        (by_lead("issued,lead (h)", [1, 2, "soon", 4]), '"soon" in the column'),
        ("Rain forecast, issued this morning\ndate,rain\n2021-06-02,4\n", 'add a column "issued"'),
        ("date,rain forecast\n2021-06-02,4\n", 'add a column "issued"'),
        (by_lead("issued,lead (h)", ["NA", 12, 18, 24]), "not a lead time"),
        (by_lead("issued,lead (h)", [6, "", 18, 24]), "Give its lead time"),
        (f"issued,rain\n{at(0)},5\n", "Does it hold readings"),
        (timed("rain 24 h", [2, 12, 12, 18]), "would count several times"),
    ],
)
def test_what_cannot_be_a_forecast_is_refused(kept, text, cause):
    with pytest.raises(InputError, match=cause):
        kept(text)


def test_a_bulletin_of_readings_is_no_forecast(read):
    made = read("issued,date,rain\n2021-06-02,2021-06-01,4\n2021-06-02,2021-06-02,5\n", need_level=False)
    assert made.forecasts.empty and made.days.rain.tolist() == [4, 5]


def test_an_interval_over_midnight_is_shared_between_its_dates(kept):
    days = daily_forecasts(kept(timed("rain,inflow", ["4,100", "8,400"], (12, 24))))
    assert days.date.dt.day.tolist() == [1, 1, 2, 2] and days.quantity.tolist() == ["rain", "inflow"] * 2
    assert days.value.tolist() == pytest.approx([8, 200, 4, 400])


def test_one_issue_at_two_steps_counts_once(read):
    fine = read(timed("rain", [2, 10, 0, 6]), need_level=False).observations
    coarse = read(f"issued,date,rain\n{at(0)},2021-06-01,12\n{at(0)},2021-06-03,7\n", need_level=False).observations
    assert spans(days_of(overlaid(fine, coarse)).forecasts) == [*RUN, (42, 66, 7)]


def test_many_issues_and_members_come_back_as_they_were_given(kept):
    issues = ISSUED + pd.to_timedelta([0, 367, 1079], "min")
    given = pd.MultiIndex.from_product([issues, ["7", "ctl"], [1, 2, 5, 11, 960]]).to_frame(
        False, ["issued", "run", "h"]
    )
    given = given.assign(time=given.issued + given.pop("h") * HOUR, inflow=np.arange(len(given)))
    forecasts = kept(given.sample(frac=1, random_state=1).to_csv(index=False))
    assert forecasts[["issued", "member", "end", "value"]].to_numpy().tolist() == given.to_numpy().tolist()


@pytest.mark.parametrize(
    ("headers", "ends"),
    [
        ("rain +6h (mm),rain +12h (mm)", [6, 12]),
        ("rain_24h,rain_48h", [24, 48]),
        ("rain +6h,rain +12h\n,mm,mm", [6, 12]),
        ("Rain day 1,Rain day 2", [42, 66]),
        ("inflow D+1 (m3/s),inflow D+2 (m3/s)", [42, 66]),
    ],
)
def test_leads_across_the_columns(kept, headers, ends):
    forecasts = kept(f"issued,{headers}\n{at(0)},5,9\n")
    assert [(end, value) for _, end, value in spans(forecasts)] == [(ends[0], 5), (ends[1], 9)]


def test_a_time_of_midnight_ends_its_day_and_a_date_does_not(kept):
    assert spans(kept(timed("rain", [5, 9], (18, 42)))) == [(-6, 18, 5), (18, 42, 9)]
    assert spans(kept(timed("rain", [5, 9], (18, 42)).replace("valid time", "date"))) == [(18, 42, 5), (42, 66, 9)]


@pytest.mark.parametrize("need_level", [True, False])
@pytest.mark.parametrize(
    ("header", "observed", "between", "foreseen"),
    [
        ("Type", "Observed", "", "Forecast"),
        ("Statut", "", "", "Prévision"),
        ("flag", "O", "", "F"),
        ("is_forecast", "0", "", "1"),
        ("inflow", "5", "", "50 (forecast)"),
        ("issued", "2021-06-01", "", "2021-06-01"),
        ("Remarks", "more rain is forecast", "", "(fcst)"),
        ("Remarks", "", "Forecast for the next 2 days\n", ""),
        ("Remarks", "", ",,,\nFORECAST,,,\n", ""),
    ],
)
def test_forecast_rows_under_the_readings_are_no_readings(read, header, observed, between, foreseen, need_level):
    days = [f"{day:%Y-%m-%d},29.1,2," for day in pd.date_range(end="2021-06-03", periods=302)]
    above, below = (
        "".join(f"{day}{mark}\n" for day in part) for part, mark in ((days[:-2], observed), (days[-2:], foreseen))
    )
    made = read(f"date,level,rain,{header}\n{above}{between}{below}", need_level=need_level)
    assert len(made.days) == 300 and made.forecasts.empty and "marked as a forecast" in " ".join(made.notes)
