"""The sentence for each notice. After a colon stands the kind of value, which `sentences` knows how to write."""

from damcbr.notices import Code

MESSAGES = {
    Code.AS_SHOWN: "{text}",
    # The advice
    Code.ONE_STEP_FOR_WATER: (
        "The gates that are open may not hold the danger level of {danger:level}, so the advice is one step more. "
        "It cannot be worked out whether that is enough."
    ),
    Code.FLOOD_RELEASE_ENDS: "To keep the water, now that the flood no longer calls for the present release.",
    Code.GATE_COUNT_NEEDED: (
        "The release of {outflow:flow} needs more than the {gates:gates} that were ever open. Enter how many gates "
        "the dam has (the setting gate_count)."
    ),
    Code.OVERTOPS: "The level could pass {level:level}, where the dam may overflow. No higher level is shown.",
    Code.OVERFLOW_LIKELY: (
        "If nothing changes, the dam may overflow: the level is likely to pass {level:level} by {when:when}."
    ),
    Code.SIMULATED_FUTURES: "The record has too few floods like this one, so the outlook rests on simulated ones.",
    Code.LEVEL_IN_DOUBT: (
        "The level of {level:level} does not fit the flows. Check it. Until the next reading bears it out, the advice "
        "and the outlook go by the last good level, {last:level}."
    ),
    Code.OUTFLOW_IN_DOUBT: (
        "The outflow of {outflow:flow} does not fit the level. Check it. It is set aside until the next reading bears "
        "it out."
    ),
    Code.ALARM_LINGERS: "The cause of the alarm has only just gone. It ends if that stays so.",
    Code.RISK_REMAINS: (
        "Even with the advised release and the moves that follow it, the chance of passing the danger level within "
        "three days is {chance:chance}."
    ),
    Code.POOL_UNKNOWN: (
        "The record cannot show what a release does to the level, so only holding it can be worked out. That needs "
        "the pool's area (the setting pool_area) and two weeks of outflows."
    ),
    Code.FEW_OUTFLOWS: (
        "The pool is known, but the record has too few outflows to show what another release does to the level. "
        "Give the outflow with each reading: two weeks of them are enough."
    ),
    Code.INFLOW_FORECAST_IDLE: "The inflow forecast does not count yet.",
    Code.NO_OUTLOOK: "There is no outlook without the day's level, so the forecast does not count. Enter the level.",
    Code.FORECAST_CUT_SHORT: "The advice looks {days} days ahead, so the later days of the forecast do not count.",
    Code.OVER_SAFE_FLOW: "The advised {outflow:flow} is above the river's safe flow of {safe:flow}.",
    Code.HELD_FOR_RIVER: "To keep the gauge below under {limit:amount}, with the water that joins on the way.",
    Code.OVER_RIVER_LIMIT: "The gauge below may pass {limit:amount}. The river has room for {harmless:flow}.",
    Code.RIVER_LIMIT_IDLE: (
        "The limit at the gauge below is not weighed. That needs a recent reading of the gauge, and a record that "
        "shows what a release does there."
    ),
    Code.DAM_ABOVE_UNREADABLE: "Nothing is taken from the dam above, as its project cannot be read. {problem}",
    Code.DAM_ABOVE_SILENT: "The project of the dam above, {project}, has no outflow for the day of the last reading.",
    Code.DAMS_IN_A_CIRCLE: (
        "Nothing is taken from the dam above, as the projects form a circle: {projects}. Clear the dam above of one."
    ),
    Code.RIVER_LIMIT_FAR: "The limit of {limit:amount} does not fit the gauge below, so it is not weighed. Check it.",
    Code.RIVER_OWES_LITTLE: "As far as the record shows, the gauge below owes little to the dam. Its outlook is rough.",
    Code.NO_FORECAST: "There is no forecast, so the outlook knows nothing of the rain to come.",
    Code.OLD_READINGS: "Old readings: the latest level is {days:,} days old. This is not advice for today.",
    Code.FUTURE_READINGS: "Some readings are dated in the future, and are left out. Check their dates, and the clock.",
    Code.ALREADY_OPEN: (
        "{gates:gates} open already. The advice starts from yesterday's, and is no reason to close any."
    ),
    Code.UNUSUAL_METHOD: "This is not the usual method ({model}, {index}). It is for study.",
    Code.ALARM: "Alarm: the dam's own procedure comes first.",
    Code.DOUBTED_RISE: "A level of {level:level} was read, and is in doubt. Read the gauge again.",
    Code.RISE_TO_DANGER: "The level has lately risen fast enough to reach the danger level of {limit:level} in a day.",
    Code.DANGER_LIKELY: (
        "If nothing changes, the chance of passing the danger level within three days is {chance:chance}."
    ),
    Code.RISE_TO_RECORD: "The level has lately risen fast enough to pass the record of {limit:level} in a day.",
    Code.RECORD_LIKELY: (
        "If nothing changes, the chance of a level above {limit:level} in the next three days is {chance:chance}."
    ),
    Code.ABOVE_DANGER: "The level has reached {level:level}, at or above the danger level of {danger:level}.",
    Code.LAST_RISING: (
        "The last known level, {level:level}, was rising by {rise:level} a day. At that rise it passes {limit:level} "
        "by tomorrow."
    ),
    Code.RECORD_HIGH: "The level has reached {level:level}, the highest on record.",
    Code.STILL_HIGH: "The level is high, at {level:level}. The record shows such levels only in the last {days} days.",
    Code.RECORD_RISE: "The level has risen {rise:level} in a day. No earlier flood on record rose so fast.",
    Code.RECORD_INFLOW: "The inflow has reached {inflow:flow}, the most on record.",
    Code.RECORD_RAIN: "{rain:rain} of rain has fallen in a day. No earlier storm on record brought so much.",
    Code.RECORD_LOW: "The level, {level:level}, is below the lowest on record, {lowest:level}.",
    Code.NO_OPENING: "No gate opening is on record before this day, so the record cannot say when to open.",
    Code.NO_CASES: "No earlier day has the readings needed for a comparison.",
    Code.FAR_OFF: "No earlier day is much like this one.",
    Code.RULES_CONFLICT: "The rules conflict, and no setting in use keeps them all: {rules:notices}.",
    Code.SHORT_OF_NEED: "The danger level calls for {needed}, but the advice is {rule}.",
    Code.LIMITS_LOSE_LEVEL: (
        "The dam's limits cannot hold the danger level of {danger:level}: it is likely to be passed by {when:when}. "
        "A release of {needed:flow} from now on would hold it."
    ),
    Code.RULES_NEED_FLOWS: (
        "Too little is known of the flows to keep to these settings: {settings:names}. Check the advice against them "
        "yourself, and enter the pool and the gates on the Physics page."
    ),
    Code.GATES_NOT_READ: (
        "The advice knows nothing of the gates, so it gives no lifts and may ask for more than they pass. It cannot "
        "keep to these settings: {settings:names}. Enter the gates' number and size, and add one reading with both "
        "their lifts and the outflow."
    ),
    Code.FAILED_GATES: "These gates have failed and stay shut: {numbers}. The others make up for them if they can.",
    Code.RAISED_BY_WATER: "The danger level of {danger:level} calls for {needed}.",
    Code.SET_BY_RULE: "A rule sets the advice: {rule}.",
    Code.LEVEL_UNKNOWN: "The day's level is unknown. Stages and rules are checked against the last known level.",
    Code.ODD_GATES: "Yesterday's gates are far more than ever before. Check that reading.",
    Code.FLAGGED: "Check this reading. {finding}.",
    Code.MISSING: "Readings are missing, so the comparison leaves out: {attributes:names}.",
    Code.RELEASE_ASSUMED: "The latest release is not on record. The advice counts from the last that is, {release}.",
    Code.PART_DAY: "The readings of {quantities:names} cover only part of the day.",
    Code.FILLING: "The level is the highest on record, but the pool is only filling.",
    Code.WIDEST: "The level is rising, and no wider opening is on record, so the similar days cannot ask for more.",
    Code.SPLIT: "On days like this the operators have differed: {voted} has a chance of only {share:share}.",
    Code.DAYS_DISAGREE: "The similar days that are listed point to {favourite}, but the advice is {advised}.",
    Code.SHORT: "The record is short: {cases} earlier days, less than a year's.",
    Code.WIDENED: "Few earlier days are of the same kind, so the similar days include others.",
    Code.WATCH: "Watch: a larger release may be needed.",
    Code.UNSETTLED: "An increase is unlikely, but cannot be ruled out.",
    Code.NO_DANGER_LEVEL: (
        "No danger level is set, so the advice releases no water to stay under one. "
        "The highest level on record stands in for the alarm."
    ),
    Code.WARN_DOWNSTREAM: "Warn people downstream before releasing more.",
    Code.WARNING_FIRST: "Give them {lead:minutes} before the rise.",
    Code.WARNING_CANNOT_WAIT: "This release cannot wait for {lead:minutes} of warning: warn and release at once.",
    Code.WARN_NOW: "Warn people downstream now of a rise to at most {outflow:flow}. It may begin {lead:minutes} later.",
    Code.WARNED: "People downstream have been warned of up to {outflow:flow}, and given until {when:when}.",
    Code.WARN_BY: "For the likely next rise, warn people downstream by {when:when}.",
    # Rules, as parts of a sentence
    Code.RULE_IN_USE: "that is not a setting in use",
    Code.RULE_AT_LEAST: "at least {release} from {level:level}",
    Code.RULE_AT_MOST: "at most {release} for the river below, up to {level:level}",
    Code.RULE_STEP_DOWN: "at least {release} as the largest step in a day is {step}",
    Code.RULE_STEP_UP: "at most {release} as the largest step in a day is {step}",
    Code.RULE_GATE_COUNT: "at most {release} as the dam has no more",
    Code.RULE_OUT_OF_SERVICE: "at most {release} as {out} of {count} are out of service",
    Code.RULE_OUTLETS: "at most {release} as the outlets can pass no more",
    Code.RULE_NO_CLOSING: "at least {release}, as now, while the level rises under the alarm",
    Code.RULE_LAST_RISING: "at least {release}, as now, while the level is unknown and was last seen to rise",
    Code.RULE_FLOOR_WINS: "{release}, as the rule for more wins a conflict",
    Code.RULE_ONE_MORE: "at least {release} while the danger level is no more than a day's rise away",
    Code.RULE_PASS_INFLOW: (
        "at least the estimated inflow, {release}, while the level rises near or above the danger level"
    ),
    Code.RULE_IN_DOUBT: "at least {release}, because the latest level is in doubt",
    Code.RULE_RECORDED: "at least {release}, as recorded since the latest reading",
    Code.RULE_PROCEDURE_LEAST: "at least {release} by row {row} of the procedure",
    Code.RULE_PROCEDURE_MOST: "at most {release} by row {row} of the procedure",
    Code.RULE_RISE: "at most {release} as the largest rise is {rate:flow} an hour",
    Code.RULE_FALL: "at least {release} as the largest fall is {rate:flow} an hour",
    Code.RULE_WARNING: "at most {release} until the valley has had {lead:minutes} of warning of more",
    Code.RULE_DRAWDOWN: "at most {release} as the largest drawdown is {rate:level} a day",
    Code.SO_MANY_GATES: "{amount:gates}",
    Code.SO_MUCH_FLOW: "{amount:flow}",
    Code.RULE_RISING: "at least {release} while the level rises above the danger level or the record",
    # The water
    Code.POOL_ROUGH: (
        "The pool's area, about {area:,.1f} km², is judged from steps in the spill, so the effect of a release is "
        "rough. Enter the area or a storage table."
    ),
    Code.POOL_CONTRADICTED: (
        "The record gives the pool {ratio:.0%} of the area that was entered. Check the entry and its unit."
    ),
    Code.SPILLWAY_CONTRADICTED: (
        "The recorded spill is {ratio:.0%} of what was entered for the gates. Check the entry and its unit."
    ),
    Code.CREST_CONTRADICTED: (
        "The record has spill below the entered crest, {crest:level}, on {days} days. Check the crest level."
    ),
    Code.CAPACITY_CONTRADICTED: (
        "The record has an outflow of {largest:flow}, above the entered capacity of {capacity:flow}."
    ),
    Code.TIMING_CONTRADICTED: (
        "The record does not bear out the entered timing of its flows. Check whether they are means or spot values."
    ),
    Code.GATES_EFFECT_UNKNOWN: (
        "The record cannot show what the gates do to the level, so only holding them can be worked out. Enter the "
        "discharge of a gate and the pool's area."
    ),
    Code.OTHER_OUTFLOW_UNKNOWN: (
        "The record has no outflow, so nothing is taken off this inflow for turbines or irrigation."
    ),
    Code.NO_RAIN_RECORD: (
        "The record has no rain, so it cannot show what a storm does. The level may rise far more than shown."
    ),
    Code.OLD_FORECAST: "The forecast is old: it was issued on {issued:day}. Enter a new one.",
    Code.STORM_BEYOND_RECORD: (
        "The storm is beyond the record: a {days}-day total of {rain:rain}, against {most:rain} at most so far. The "
        "level may rise more than shown."
    ),
    Code.GATES_BEYOND_RECORD: (
        "The plan is beyond the record: {gates:gates} open, against {most:gates} at most so far."
    ),
    Code.RELEASE_BEYOND_RECORD: (
        "A release of {release:flow} is beyond the record: at {level:level} or below, the most so far is {most:flow}."
        " Check that the outlets can pass it."
    ),
    Code.RELEASE_AT_CAPACITY: "The outlets pass {capacity:flow} at most, so the release stops there.",
    Code.RELEASE_BEYOND_OUTLETS: "At {level:level} the outlets pass only {most:flow}, less than the plan asks.",
    Code.OUTLOOK_ABOVE_RECORD: "The level goes above the highest on record, {highest:level}.",
    Code.OUTLOOK_BELOW_RECORD: "The level goes below the lowest on record, {lowest:level}.",
    # Why a value is not believed, as parts of a sentence
    Code.MISSING_CODE: "a code for a missing value",
    Code.UNREADABLE: "not a number",
    Code.GIVEN_TWICE: "given more than once, with different values",
    Code.DROPOUT: "far from the day's other levels",
    Code.EXTREME_RAIN: "few places have ever had so much in a day",
    Code.WILD_PEAK: "far above the level at the end of the day",
    Code.ABOVE_LAST: "{jump:level} above the last good level, {last:level}",
    Code.BELOW_LAST: "{jump:level} below the last good level, {last:level}",
    Code.UNUSUAL_JUMP: "{moved}, which is unusual for this dam",
    Code.JUMP_HAS_HELD: "{moved}, but it has held; the gauge or its datum may have changed",
    Code.IMPOSSIBLE_JUMP: "{moved}, more than the pool can move",
    Code.MORE_GATES_THAN_EVER: "the most on record is {most:g}",
    Code.DECISION_STANDS: "the recorded decision, {gates}, stands",
    Code.SO_MANY_TIMES: "{reason}, {count} times",
    Code.NEGATIVE: "it cannot be negative",
    Code.TOO_LOW: "no dam has less than {limit:amount}",
    Code.TOO_HIGH: "no dam has more than {limit:amount}",
    Code.NOT_A_COUNT: "not a whole number",
    Code.DEAD_GAUGE: "a fixed value, as a dead gauge gives",
    Code.FROZEN_LEVEL: (
        "the level has been the same on {days} days, through {rain:rain} of rain; the gauge may be stuck"
    ),
    Code.TOTAL_DROPOUT: "the running total left its course, and came back to it",
    Code.MARKED_BAD: 'the file flags it "{flag}"',
    Code.MARKED_SUSPECT: 'the file flags it "{flag}"',
    Code.OTHER_UNIT: 'its unit, "{unit}", does not fit the column',
    # Projects, imports and decisions
    Code.LIFT_BEYOND_GATE: (
        "Gate {gate} is read at {lift:level}, but lifts only {height:level}. Check the column's unit and the setting."
    ),
    Code.ROW_HAS_NO_BAND: "Row {row} of the procedure can never apply: its band of level ends before it begins.",
    Code.ROW_HAS_NO_AMOUNT: "Row {row} of the procedure can never apply: it gives no least or most release.",
    Code.ROW_COVERED: "Row {row} of the procedure can never apply: row {other} holds too, and is as strict.",
    Code.ROW_CROSSES: (
        "At some inflows, row {row} of the procedure asks for more than it allows, and its least release wins. For the "
        "most to win, put that in an earlier row."
    ),
    Code.ROWS_CONTRADICT: "Row {row} of the procedure contradicts row {other}. Where both hold, the earlier row wins.",
    Code.FAR_STAGE: (
        "The {setting:name} is {level:level}, which is far from the levels on record, {low:level} to {high:level}."
    ),
    Code.OTHER_DAM: 'The file is for the dam "{filed}", but the project is for "{own}".',
    Code.OTHER_LEVELS: (
        "The file's levels are near {middle:level}, but the project's run from {low:level} to {high:level}."
    ),
    Code.LEVELS_DIFFER: "At the times that both have, the file's levels differ by {gap:level}.",
    Code.UNNAMED_STATION: "The file names no rain station, so it would count as one more beside {stations:names}.",
    Code.OTHER_RAIN_UNIT: "The file's rain is {ratio:.3g} times the project's at the same times. Check its unit.",
    Code.FUTURE_DATE: "{day} is in the future.",
    Code.LONG_BEFORE: "{day} is over a year before the project's first day. The logger's clock may have been reset.",
    Code.CLOCK_WENT_BACK: (
        "From line {line:d} on, the times go back to {first:moment} and end at {last:moment}. If the logger's clock "
        "was reset, these are the latest readings: set the clock, and type the present level."
    ),
    Code.NO_TIME_ZONE: (
        "The dam has no time zone, so the times are kept in {zone}. If that is not the dam's own time, undo the import "
        "and set the time zone."
    ),
    Code.OTHER_CLOCK: (
        "The project has readings of the same hours in {held}, so they would count twice. Undo their import first."
    ),
    Code.RAIN_MAY_BE_TOTAL: '"{series}" keeps climbing, so it may be a running total. Its rain waits for a check.',
    Code.OTHER_STATION: (
        "Most of the file's rain replaces other values. If it is from another station, undo the import and name the"
        " station."
    ),
    Code.NO_LEVEL_YET: "The project has no water level yet. Import one before asking for advice.",
    Code.OUTDATED_DAYS: "Outdated days were imported before and have since been changed. The newer values stay.",
    Code.TIMED_READINGS_STAND: (
        "The file gives no time of day, so the project's timed readings of {quantity:name} stand on {days:days}."
    ),
    Code.VALUE_CHANGES: "{when:moment}: {reading:name} {old:amount} → {new:amount}",
    Code.TYPED_DIFFERS: (
        "{when:moment}: the {reading:name} was typed as {typed:amount}, but the file says {filed:amount}."
    ),
    Code.DECISION_KEPT: "{day}: the file says {filed:gates}, but the recorded decision, {gates}, stands.",
    Code.NO_REASON: "This differs from the advice, and no reason was given. Record it again with one.",
    Code.COMMA_PARTS_DAYS: '"{text}" was read as two days. For one day, write it with a decimal point.',
    # Moves and the downstream warning
    Code.BREAKS_STEP: "This breaks a rule of the dam: the largest step is {step:gates}.",
    Code.BREAKS_SERVICE: "This breaks a rule of the dam: at most {limit:gates}, with {out} of {count} out of service.",
    Code.BREAKS_FLOOR: "This breaks a rule of the dam, a floor: at least {limit:gates} from {level:level}.",
    Code.BREAKS_CEILING: "This breaks a rule of the dam, a ceiling: at most {limit:gates} up to {level:level}.",
    Code.BREAKS_PROCEDURE_LEAST: "This breaks a rule of the dam: at least {limit:flow} by row {row} of the procedure.",
    Code.BREAKS_PROCEDURE_MOST: "This breaks a rule of the dam: at most {limit:flow} by row {row} of the procedure.",
    Code.BREAKS_RISE: "This breaks a rule of the dam: the largest rise is {rate:flow} an hour, to {limit:flow} now.",
    Code.BREAKS_FALL: "This breaks a rule of the dam: the largest fall is {rate:flow} an hour, to {limit:flow} now.",
    Code.BREAKS_DRAWDOWN: (
        "This breaks a rule of the dam: the largest drawdown is {rate:level} a day, which allows {limit:flow} now."
    ),
    Code.LIFTS_FAILED_GATE: "Gate {gate} is listed as failed. If it works again, change the dam's settings.",
    Code.BREAKS_IN_USE: "This breaks a rule of the dam: {gates:gates} is not a setting in use.",
    Code.BREAKS_SAFE_FLOW: (
        "This breaks a rule of the dam: about {outflow:flow} is above the river's safe flow of {safe:flow}."
    ),
    Code.MOVE_AHEAD: "That time has not come yet. The advice takes the move as made.",
    Code.MOVE_LONG_AFTER: "The day looks wrong: {day:day} is long after the last reading, of {last:day}.",
    Code.MOVE_LACKS_GATES: "No gates were given, so the advice cannot tell whether their number has changed.",
    Code.MOVE_LACKS_OUTFLOW: "No outflow was given. This dam is advised in m³/s, so the advice cannot count this move.",
    Code.ODD_MOVE: "A count of {gates:gates} looks wrong: {reason}.",
    Code.ODD_OPENING: "An opening of {opening:opening} looks wrong: the most on record is {most:opening}.",
    Code.ODD_OUTFLOW: "An outflow of {outflow:flow} looks wrong: the most that is known here is {most:flow}.",
    Code.OPENING_CONTRADICTS: "An opening of {opening:opening} with {gates:gates} open looks wrong.",
    Code.READ_AFTER_MOVE: "it was read after the last recorded move, to {gates}, and so it stands",
    Code.AMOUNTS_NOT_KEPT: (
        "Not kept, as the gates or their opening have changed: {amounts:amounts}. If that is still right, record the "
        "move again with it."
    ),
    Code.REASON_KEPT: "The reason that was given before is kept: {reason}",
    Code.ADVICE_WAS_OLD: "Old readings: the advice rests on the level of {day:day}, {days:,} days before this move.",
    Code.READ_BEFORE_MOVE: "The readings showed this release {minutes:minutes} earlier, so it counts from then.",
    Code.MORE_THAN_TOLD: "The valley was told of about {told:flow}, but this is {outflow:flow}.",
    Code.BEYOND_WARNING: "The valley was told of a smaller release than this.",
    Code.WARNING_UNCLEAR: "It is not known whether the warning covers this move. Give the outflow in both.",
    Code.NOT_WARNED: "No downstream warning is on record for this increase.",
    Code.NOT_TOLD: "No warning is on record for: {names:people}.",
    Code.WARNED_LATE: "Too late for {name}: told {minutes:minutes} before the release, but needs {lead:minutes}.",
    Code.WARNED_AFTER: "Too late for {name}: told {minutes:minutes} after the release began.",
    Code.EARLIER_THAN_TOLD: "The release begins {minutes:minutes} earlier than the warning said.",
    # Keeping a project safe
    Code.OLDER_COPY: (
        "This file is an older copy of the project. Log entries that only its backups hold: {count}. "
        "A restore brings them back, if it comes before any other change."
    ),
    Code.LATER_KEPT: "This file was an older copy of the project. The later one, with its log, is kept as {place}.",
    Code.NO_BACKUP: (
        "The change is saved, but no backup could be written to {place} ({cause}). Check that place and its free space."
    ),
    Code.TYPED_OVER: "{when:moment}: the {reading:name} is {old:amount}, and would become {new:amount}.",
    # Scenarios
    Code.OF_PLANS: "{plans:headers}: {notice}",
    Code.CAUGHT_AT_DANGER: (
        "The advice's releases do not hold the danger level on {count} of these days, first on {first:day}. "
        "The figures take it that someone is watching then, and opens until the level stops rising."
    ),
    Code.UNGUIDED_DAYS: (
        "At the levels that its own releases bring, the advice has no precedent on {count} of these days, first on "
        "{first:day}. Then the dam's own procedure comes first."
    ),
    Code.NO_ADVICE_DAYS: (
        "The advice names no release on {count} of these days, first on {first:day}. There the last one goes on."
    ),
    Code.PLAN_UNDER_LOWEST: (
        "Unless more comes than is likely, this plan draws the pool to {level:level}, under its lowest level of "
        "{lowest:level}. Cut the release when the pool gets there."
    ),
    Code.PLAN_ENDS_WET: "The least release looks no further than {last:day}. Add days to see what follows.",
    Code.GATES_UNKNOWN: "No gates are on record, so the level is projected for the releases that were usual.",
    Code.PLAN_BREAKS_RULE: '"{plan:plan}" breaks a rule of the dam on {day:day}.',
    Code.NO_PLAN: (
        "No plan was found within the dam's gates, outlets and rules that keeps the band under {level:level}. The "
        "nearest is shown: it fails by {excess:level}."
    ),
    Code.HINDSIGHT_FAILS: (
        "No release within the dam's limits stays under {level:level} and ends with as much water as there really "
        "was. The nearest is shown: it fails by {excess:level}."
    ),
    Code.POOL_EMPTY: "The pool is empty at about {level:level}, so the release stops there.",
    Code.SPILL_STOPS_AT_CREST: "The crest is at {level:level}, so the spill stops there.",
    Code.BOTTOM_ASSUMED: (
        "The bottom of the pool is not known, so the release is stopped at {level:level}, far below any level on "
        "record. It may stop sooner. Enter a storage table or the crest level."
    ),
    Code.GATE_FLOW_TAKEN: "At {level:level}, each open gate is taken to pass about {flow:flow}.",
    Code.STORM_INFLOW_BRIDGED: (
        "The flood of {flood:day} has no reading of the inflow for {days:days}. The storm works it out from the "
        "readings before and after the gap."
    ),
    Code.STORM_RAIN_BRIDGED: (
        "The flood of {flood:day} has no reading of the rain for {days:days}. The storm guesses it from the days "
        "before and after the gap."
    ),
    Code.STORM_CUT_SHORT: (
        "A gap in the readings cuts the flood of {flood:day} short. The storm has only the water of {first:day} to "
        "{last:day}, and the real flood brought more."
    ),
    Code.HELD_ON_MILD_DAYS: (
        "Operators open the gates in large floods, so the record only hints at what holding them would do. If they are "
        "held through a storm, the level may rise far above the band."
    ),
    Code.GATE_FLOW_UNKNOWN: (
        "The flow through a gate is not known, so only holding the gates can be worked out. Enter the discharge of a "
        "gate."
    ),
    Code.POOL_AREA_UNKNOWN: (
        "The size of the pool is not known, so only holding the gates can be worked out. Enter the pool's area."
    ),
    # Past floods
    Code.OF_FLOOD: "The flood of {day:day}: {notice}",
    Code.FLOOD_NOT_OVER: "The level was still rising at the latest reading, so the peaks may be yet to come.",
    Code.FLOOD_HAS_GAP: "The readings have a gap on {gap:day}. The figures leave out the days that are unknown.",
    Code.LEVEL_IS_A_SLIP: (
        "The level of {level:level} on {day:day} looks mistyped and is left out. The flows cannot explain it, and "
        "the next reading does not bear it out."
    ),
    Code.REPLAY_CUT_SHORT: (
        "The readings have a gap on {gap:day}, so the other releases cover only {first:day} to {last:day}. The whole "
        "flood's volumes and times leave out the days that are unknown."
    ),
    Code.PEAK_LEFT_OUT: "The highest level, {level:level} on {day:day}, lies outside the days that are replayed.",
    Code.GAP_AT_PEAK: "It cannot be replayed, as too few days around its peak have both a level and a release.",
    Code.REPLAY_NEEDS_POOL: (
        "No other release can be replayed, as the record cannot show what a release does to the level. "
        "Enter pool_area (km²) and gate_discharge (m³/s through one open gate) in the dam's settings."
    ),
    Code.ADVICE_NEEDS_GATES: (
        "The advice cannot be followed, as the flow through a gate is not known. "
        "Enter gate_discharge (m³/s through one open gate) in the dam's settings."
    ),
    Code.FOLLOWED_WITHOUT_DANGER_LEVEL: (
        'No danger level is set, so "the advice" is only what operators did on similar days, within the rules. '
        "It releases no water to hold a level. Set the danger level before judging it in a flood."
    ),
    Code.FOLLOWED_WITHOUT_BALANCE: (
        "When these days began, the readings could not yet show what a release does to the level, so the advice had "
        "no water balance. Enter pool_area (km²) to see what it does with one."
    ),
    Code.FOLLOWED_WITHOUT_RELEASES: (
        "When these days began, too few releases were on record, so at first the advice had no water balance."
    ),
    Code.FLOODS_CAUGHT_AT_DANGER: (
        "In {count} of {total} floods the advice's releases do not hold the danger level. "
        "The figures take it that someone is watching then, and opens until the level stops rising."
    ),
    Code.FLOODS_WITHOUT_BALANCE: (
        "In {count} of {total} floods the advice had no water balance, as the earlier readings could not show what a "
        "release does to the level. Enter pool_area (km²) to see what it does with one."
    ),
    Code.FLOODS_WITHOUT_RELEASES: (
        "In {count} of {total} floods the advice had no water balance at first, as too few earlier releases were on "
        "record."
    ),
    Code.FOLLOWED_WITHOUT_FORECAST: "No forecast was kept for these days, so the advice had none.",
    Code.FLOODS_WITHOUT_FORECAST: (
        "In {count} of {total} floods the advice had no forecast, as none was kept. The operators may have had one."
    ),
    Code.FLOODS_CUT_SHORT: (
        "In {count} of {total} floods the readings have a gap, so only the unbroken days around the peak are "
        "replayed. Those days have a row of their own, and only they count in the summary."
    ),
    Code.ADVICE_PASSES_DANGER: (
        "Under the advice the level reaches {level:level}, above the danger level of {danger:level}. "
        "It really reached {real:level}."
    ),
    Code.NO_FLOODS: "The record shows no rising level and no open gate, so it has no flood.",
    # Reports
    Code.NO_FONT: (
        'No font on this computer has the letters "{letters:.20}", so they print as boxes. '
        "Install a font for their script, such as one of the Noto fonts."
    ),
    Code.HAND_OVER_IS_PAST: "This report is of a past day, so no hand-over is logged.",
    Code.HAND_OVER_NEEDS_PROJECT: "A file of readings has no log, so no hand-over is logged. Import it into a project.",
    # Comparisons
    Code.ERROR_IS_OF_INFLOW: "The error is that of the mean inflow over the next {count} hours, in m³/s.",
    Code.EVENT_IS_OPEN_GATE: (
        "An event is a day with any gate open. A day with no advice counts as the same as yesterday."
    ),
    Code.OPTIMISTIC_PROTOCOL: (
        "Only walk-forward is fair here: the others are optimistic, as tomorrow is a near copy of today."
    ),
    Code.SCORED_WITH_DANGER_LEVEL: (
        "A danger level of {danger:level} is set, so walk-forward scores advice that also releases water to hold it. "
        'To judge the models alone, tick "Without the danger level" in the window, or add "--set danger_level=" to the '
        "command."
    ),
    Code.SCORED_WITH_RULES: "The dam's rules are set, so walk-forward scores the advice after they have overruled it.",
    Code.MIXED_MEAN: (
        "The mean mixes unlike scores, as a danger level is set at {count} of the {total} dams. Read each dam's own."
    ),
    Code.SIMULATED_DAM: "This dam is simulated, so these figures say nothing about real dams.",
    Code.ROWS_LEFT_OUT: "{count:,} rows with no {target} are left out.",
    Code.EVENT_IS: 'The event is "{label}".',
    Code.MEAN_OVER_CLASSES: "Sensitivity and specificity are means over the classes, each against the rest.",
    Code.NOT_COMPARED: "{source} is left out: {cause}",
    Code.FEW_DAYS_SCORED: "Only {count} days are scored, so the intervals may be too narrow.",
    Code.FEW_HOURS_SCORED: "Only {count} hours are scored, so the intervals may be too narrow.",
    Code.NO_PEERS_LEAVING_ONE_OUT: "The peers sit out leave-one-out, which would fit them anew for every row.",
    Code.IDLE_SWEEP: 'The sweep "{sweep}" changes none of the methods compared.',
    # Reading a file
    Code.SET_ASIDE: '{day}: {reading:name} "{value}" set aside: {reason}',
    Code.DOUBTFUL: '{day}: {reading:name} "{value}" doubtful: {reason}',
    Code.FINDINGS_CUT_SHORT: "Only the first {count:,} values that were set aside are listed.",
    Code.NOT_A_ROW: "Skipped {lines:lines}: not a row of the table.",
    Code.CUT_OFF: "Skipped line {line}: the file ends in the middle of it.",
    Code.NOT_A_DATE: 'Skipped {lines:lines}: "{cell}" is not a date.',
    Code.NO_DATE: "Skipped {lines:lines}: no date.",
    Code.STRAY_DATE: 'Skipped {lines:lines}: "{cell}" is a year or more from the rows around it.',
    Code.SWAPPED_DATES: (
        "Day and month were swapped back on {lines:lines}, as a spreadsheet had swapped them: "
        '"{cell}" was read as {day}.'
    ),
    Code.SHORT_ROWS: "Fewer cells than headers on {lines:lines}: the last ones were taken to be empty.",
    Code.UNKNOWN_FLAGS: 'The flags {flags:headers} in "{header}" were not understood, so their values were kept.',
    Code.RATE_WITHOUT_TIMES: '"{header}" was not read: it is a rate, and the rows have no time of day.',
    Code.NOT_A_STATION: "Not counted as a rain station: {headers:headers}.",
    Code.SEVERAL_COLUMNS: "No {role:name} was read, as several columns could hold it: {headers:headers}.",
    Code.NOT_RECOGNISED: "No column was recognised as {roles:names}. Not used: {headers:headers}.",
    Code.NOT_READ: "Not read: {headers:headers}.",
    Code.CODE_PAGE_GUESSED: "The text was read as {encoding}. If its headers look garbled, choose another encoding.",
    Code.NO_UNIT: '"{header}" was not read: add its unit to its header, such as ({unit}).',
    Code.UNCLEAR_NUMBERS: '"{header}" was not read: a sign in its numbers may mark decimals or thousands.',
    Code.LIFTS_IN_PERCENT: (
        "No lifts were read from {headers:headers}, as a percentage is not a length. Export them in m, cm or ft."
    ),
    Code.NOT_A_GATE_COUNT: (
        'No gates were read: "{header}" is not a count of open gates. It may be their opening or flow.'
    ),
    Code.RUNNING_TOTAL: '"{series}" is a running total, so its rises were read as the rain.',
    Code.MAY_BE_TOTAL: (
        '"{series}" keeps climbing, so it may be a running total. Each value was read as new rain. If it is a total, '
        'add "cumulative" to its header, and undo any import of it.'
    ),
    Code.PART_DAYS: "The readings of {quantities:names} cover only part of the day on {days:days}.",
    Code.FORECASTS_SKIPPED: "Skipped {count:,} forecast values that are not for the {days} days after their issue.",
    Code.FORECAST_ROWS: "Skipped {lines:lines}: marked as a forecast. To keep it, import it with its time of issue.",
    Code.FORECAST_UNREADABLE: "Skipped {count:,} forecast values that are not numbers, or cannot be true.",
}
