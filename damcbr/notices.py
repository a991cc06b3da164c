"""All that damcbr has to say, without words. `present.text.messages` has the sentence for each code."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, Self


class Severity(IntEnum):
    NOTE = 0
    CAUTION = 1
    ALARM = 2


_NOTE, _CAUTION, _ALARM = Severity


class Code(StrEnum):
    """The values are stored in projects and printed in JSON, so they never change."""

    severity: Severity

    def __new__(cls, value: str, severity: Severity = _NOTE) -> Self:
        code = str.__new__(cls, value)
        code._value_, code.severity = value, severity
        return code

    # Words that an earlier release showed and stored.
    AS_SHOWN = "as-shown", _CAUTION

    # The advice
    ONE_STEP_FOR_WATER = "one-step-for-water", _CAUTION
    FLOOD_RELEASE_ENDS = "flood-release-ends"
    GATE_COUNT_NEEDED = "gate-count-needed", _CAUTION
    OVERTOPS = "overtops", _CAUTION
    OVERFLOW_LIKELY = "overflow-likely", _CAUTION
    SIMULATED_FUTURES = "simulated-futures", _CAUTION
    LEVEL_IN_DOUBT = "level-in-doubt", _CAUTION
    OUTFLOW_IN_DOUBT = "outflow-in-doubt", _CAUTION
    ALARM_LINGERS = "alarm-lingers", _ALARM
    OVER_SAFE_FLOW = "over-safe-flow", _CAUTION
    HELD_FOR_RIVER = "held-for-river"
    OVER_RIVER_LIMIT = "over-river-limit", _CAUTION
    RIVER_LIMIT_IDLE = "river-limit-idle", _CAUTION
    DAM_ABOVE_UNREADABLE = "dam-above-unreadable", _CAUTION
    DAM_ABOVE_SILENT = "dam-above-silent", _CAUTION
    DAMS_IN_A_CIRCLE = "dams-in-a-circle", _CAUTION
    RIVER_LIMIT_FAR = "river-limit-far", _CAUTION
    RIVER_OWES_LITTLE = "river-owes-little"
    RISK_REMAINS = "risk-remains", _CAUTION
    POOL_UNKNOWN = "pool-unknown", _CAUTION
    FEW_OUTFLOWS = "few-outflows", _CAUTION
    INFLOW_FORECAST_IDLE = "inflow-forecast-idle", _CAUTION
    NO_OUTLOOK = "no-outlook", _CAUTION
    FORECAST_CUT_SHORT = "forecast-cut-short"
    NO_FORECAST = "no-forecast"
    OLD_READINGS = "old-readings", _CAUTION
    FUTURE_READINGS = "future-readings", _CAUTION
    ALREADY_OPEN = "already-open", _CAUTION
    UNUSUAL_METHOD = "unusual-method", _CAUTION
    ALARM = "alarm", _ALARM
    ABOVE_DANGER = "above-danger", _ALARM
    DOUBTED_RISE = "doubted-rise", _ALARM
    RISE_TO_DANGER = "rise-to-danger", _ALARM
    DANGER_LIKELY = "danger-likely", _ALARM
    RISE_TO_RECORD = "rise-to-record", _ALARM
    RECORD_LIKELY = "record-likely", _ALARM
    LAST_RISING = "last-rising", _ALARM
    RECORD_HIGH = "record-high", _ALARM
    STILL_HIGH = "still-high", _ALARM
    RECORD_RISE = "record-rise", _ALARM
    RECORD_INFLOW = "record-inflow", _ALARM
    RECORD_RAIN = "record-rain", _ALARM
    RECORD_LOW = "record-low", _CAUTION
    NO_OPENING = "no-opening", _CAUTION
    NO_CASES = "no-cases", _CAUTION
    FAR_OFF = "far-off", _CAUTION
    RULES_CONFLICT = "rules-conflict", _ALARM
    SHORT_OF_NEED = "short-of-need", _ALARM
    LIMITS_LOSE_LEVEL = "limits-lose-level", _ALARM
    RULES_NEED_FLOWS = "rules-need-flows", _CAUTION
    GATES_NOT_READ = "gates-not-read", _CAUTION
    FAILED_GATES = "failed-gates", _CAUTION
    RAISED_BY_WATER = "raised-by-water", _CAUTION
    SET_BY_RULE = "set-by-rule", _CAUTION
    LEVEL_UNKNOWN = "level-unknown", _ALARM
    ODD_GATES = "odd-gates", _CAUTION
    FLAGGED = "flagged", _CAUTION
    MISSING = "missing", _CAUTION
    RELEASE_ASSUMED = "release-assumed", _CAUTION
    PART_DAY = "part-day", _CAUTION
    FILLING = "filling", _CAUTION
    WIDEST = "widest", _CAUTION
    SPLIT = "split", _CAUTION
    DAYS_DISAGREE = "days-disagree", _CAUTION
    SHORT = "short", _CAUTION
    WIDENED = "widened", _CAUTION
    WATCH = "watch", _CAUTION
    UNSETTLED = "unsettled", _CAUTION
    NO_DANGER_LEVEL = "no-danger-level"
    WARN_DOWNSTREAM = "warn-downstream"
    WARNING_FIRST = "warning-first"
    WARNING_CANNOT_WAIT = "warning-cannot-wait"
    WARN_NOW = "warn-now"
    WARNED = "warned"
    WARN_BY = "warn-by"

    # Rules, as parts of a sentence
    RULE_IN_USE = "rule-in-use"
    RULE_AT_LEAST = "rule-at-least"
    RULE_AT_MOST = "rule-at-most"
    RULE_STEP_DOWN = "rule-step-down"
    RULE_STEP_UP = "rule-step-up"
    RULE_GATE_COUNT = "rule-gate-count"
    RULE_OUT_OF_SERVICE = "rule-out-of-service"
    RULE_OUTLETS = "rule-outlets"
    RULE_RISING = "rule-rising"
    RULE_NO_CLOSING = "rule-no-closing"
    RULE_LAST_RISING = "rule-last-rising"
    RULE_FLOOR_WINS = "rule-floor-wins"
    RULE_ONE_MORE = "rule-one-more"
    RULE_PASS_INFLOW = "rule-pass-inflow"
    RULE_IN_DOUBT = "rule-in-doubt"
    RULE_RECORDED = "rule-recorded"
    RULE_PROCEDURE_LEAST = "rule-procedure-least"
    RULE_PROCEDURE_MOST = "rule-procedure-most"
    RULE_RISE = "rule-rise"
    RULE_FALL = "rule-fall"
    RULE_WARNING = "rule-warning"
    RULE_DRAWDOWN = "rule-drawdown"
    SO_MANY_GATES = "so-many-gates"
    SO_MUCH_FLOW = "so-much-flow"

    # The water
    POOL_ROUGH = "pool-rough", _CAUTION
    POOL_CONTRADICTED = "pool-contradicted", _CAUTION
    SPILLWAY_CONTRADICTED = "spillway-contradicted", _CAUTION
    CREST_CONTRADICTED = "crest-contradicted", _CAUTION
    CAPACITY_CONTRADICTED = "capacity-contradicted", _CAUTION
    TIMING_CONTRADICTED = "timing-contradicted", _CAUTION
    GATES_EFFECT_UNKNOWN = "gates-effect-unknown", _CAUTION
    OTHER_OUTFLOW_UNKNOWN = "other-outflow-unknown"
    NO_RAIN_RECORD = "no-rain-record", _CAUTION
    OLD_FORECAST = "old-forecast", _CAUTION
    STORM_BEYOND_RECORD = "storm-beyond-record", _CAUTION
    GATES_BEYOND_RECORD = "gates-beyond-record", _CAUTION
    RELEASE_BEYOND_RECORD = "release-beyond-record", _CAUTION
    RELEASE_AT_CAPACITY = "release-at-capacity", _CAUTION
    RELEASE_BEYOND_OUTLETS = "release-beyond-outlets", _CAUTION
    OUTLOOK_ABOVE_RECORD = "outlook-above-record", _CAUTION
    OUTLOOK_BELOW_RECORD = "outlook-below-record", _CAUTION

    # Why a value is not believed, as parts of a sentence
    MISSING_CODE = "missing-code"
    UNREADABLE = "unreadable"
    GIVEN_TWICE = "given-twice"
    DROPOUT = "dropout"
    EXTREME_RAIN = "extreme-rain"
    WILD_PEAK = "wild-peak"
    ABOVE_LAST = "above-last"
    BELOW_LAST = "below-last"
    UNUSUAL_JUMP = "unusual-jump"
    JUMP_HAS_HELD = "jump-has-held"
    IMPOSSIBLE_JUMP = "impossible-jump"
    MORE_GATES_THAN_EVER = "more-gates-than-ever"
    DECISION_STANDS = "decision-stands"
    SO_MANY_TIMES = "so-many-times"
    NEGATIVE = "negative"
    TOO_LOW = "too-low"
    TOO_HIGH = "too-high"
    NOT_A_COUNT = "not-a-count"
    DEAD_GAUGE = "dead-gauge"
    FROZEN_LEVEL = "frozen-level"
    TOTAL_DROPOUT = "total-dropout"
    MARKED_BAD = "marked-bad"
    MARKED_SUSPECT = "marked-suspect"
    OTHER_UNIT = "other-unit"

    # Projects, imports and decisions
    ROW_HAS_NO_BAND = "row-has-no-band", _CAUTION
    ROW_HAS_NO_AMOUNT = "row-has-no-amount", _CAUTION
    ROW_COVERED = "row-covered", _CAUTION
    ROW_CROSSES = "row-crosses", _CAUTION
    ROWS_CONTRADICT = "rows-contradict", _CAUTION
    FAR_STAGE = "far-stage", _CAUTION
    LIFT_BEYOND_GATE = "lift-beyond-gate", _CAUTION
    OTHER_DAM = "other-dam", _CAUTION
    OTHER_LEVELS = "other-levels", _CAUTION
    LEVELS_DIFFER = "levels-differ", _CAUTION
    UNNAMED_STATION = "unnamed-station", _CAUTION
    OTHER_RAIN_UNIT = "other-rain-unit", _CAUTION
    FUTURE_DATE = "future-date", _CAUTION
    LONG_BEFORE = "long-before", _CAUTION
    CLOCK_WENT_BACK = "clock-went-back", _CAUTION
    NO_TIME_ZONE = "no-time-zone", _CAUTION
    OTHER_CLOCK = "other-clock", _CAUTION
    RAIN_MAY_BE_TOTAL = "rain-may-be-total", _CAUTION
    OTHER_STATION = "other-station", _CAUTION
    NO_LEVEL_YET = "no-level-yet", _CAUTION
    OUTDATED_DAYS = "outdated-days"
    TIMED_READINGS_STAND = "timed-readings-stand"
    VALUE_CHANGES = "value-changes"
    TYPED_DIFFERS = "typed-differs", _CAUTION
    DECISION_KEPT = "decision-kept", _CAUTION
    NO_REASON = "no-reason", _CAUTION
    COMMA_PARTS_DAYS = "comma-parts-days", _CAUTION

    # Moves and the downstream warning
    BREAKS_STEP = "breaks-step", _CAUTION
    BREAKS_SERVICE = "breaks-service", _CAUTION
    BREAKS_FLOOR = "breaks-floor", _CAUTION
    BREAKS_CEILING = "breaks-ceiling", _CAUTION
    BREAKS_PROCEDURE_LEAST = "breaks-procedure-least", _CAUTION
    BREAKS_PROCEDURE_MOST = "breaks-procedure-most", _CAUTION
    BREAKS_RISE = "breaks-rise", _CAUTION
    BREAKS_FALL = "breaks-fall", _CAUTION
    BREAKS_DRAWDOWN = "breaks-drawdown", _CAUTION
    LIFTS_FAILED_GATE = "lifts-failed-gate", _CAUTION
    BREAKS_IN_USE = "breaks-in-use", _CAUTION
    BREAKS_SAFE_FLOW = "breaks-safe-flow", _CAUTION
    MOVE_AHEAD = "move-ahead", _CAUTION
    MOVE_LONG_AFTER = "move-long-after", _CAUTION
    MOVE_LACKS_GATES = "move-lacks-gates", _CAUTION
    MOVE_LACKS_OUTFLOW = "move-lacks-outflow", _CAUTION
    ODD_MOVE = "odd-move", _CAUTION
    ODD_OPENING = "odd-opening", _CAUTION
    ODD_OUTFLOW = "odd-outflow", _CAUTION
    OPENING_CONTRADICTS = "opening-contradicts", _CAUTION
    READ_AFTER_MOVE = "read-after-move"
    AMOUNTS_NOT_KEPT = "amounts-not-kept", _CAUTION
    REASON_KEPT = "reason-kept"
    ADVICE_WAS_OLD = "advice-was-old", _CAUTION
    READ_BEFORE_MOVE = "read-before-move", _CAUTION
    MORE_THAN_TOLD = "more-than-told", _CAUTION
    BEYOND_WARNING = "beyond-warning", _CAUTION
    WARNING_UNCLEAR = "warning-unclear", _CAUTION
    NOT_WARNED = "not-warned", _CAUTION
    NOT_TOLD = "not-told", _CAUTION
    WARNED_LATE = "warned-late", _CAUTION
    WARNED_AFTER = "warned-after", _CAUTION
    EARLIER_THAN_TOLD = "earlier-than-told", _CAUTION

    # Keeping a project safe
    NO_BACKUP = "no-backup", _CAUTION
    OLDER_COPY = "older-copy", _CAUTION
    LATER_KEPT = "later-kept", _CAUTION
    TYPED_OVER = "typed-over", _CAUTION

    # Scenarios
    OF_PLANS = "of-plans", _CAUTION
    UNGUIDED_DAYS = "unguided-days", _CAUTION
    NO_ADVICE_DAYS = "no-advice-days", _CAUTION
    CAUGHT_AT_DANGER = "caught-at-danger", _CAUTION
    PLAN_UNDER_LOWEST = "plan-under-lowest", _CAUTION
    PLAN_ENDS_WET = "plan-ends-wet", _CAUTION
    GATES_UNKNOWN = "gates-unknown", _CAUTION
    PLAN_BREAKS_RULE = "plan-breaks-rule", _CAUTION
    NO_PLAN = "no-plan", _CAUTION
    HINDSIGHT_FAILS = "hindsight-fails", _CAUTION
    POOL_EMPTY = "pool-empty", _CAUTION
    SPILL_STOPS_AT_CREST = "spill-stops-at-crest", _CAUTION
    BOTTOM_ASSUMED = "bottom-assumed", _CAUTION
    GATE_FLOW_TAKEN = "gate-flow-taken", _CAUTION
    STORM_INFLOW_BRIDGED = "storm-inflow-bridged", _CAUTION
    STORM_RAIN_BRIDGED = "storm-rain-bridged", _CAUTION
    STORM_CUT_SHORT = "storm-cut-short", _CAUTION
    HELD_ON_MILD_DAYS = "held-on-mild-days", _CAUTION
    GATE_FLOW_UNKNOWN = "gate-flow-unknown", _CAUTION
    POOL_AREA_UNKNOWN = "pool-area-unknown", _CAUTION

    # Past floods
    OF_FLOOD = "of-flood", _CAUTION
    FLOOD_NOT_OVER = "flood-not-over", _CAUTION
    FLOOD_HAS_GAP = "flood-has-gap", _CAUTION
    LEVEL_IS_A_SLIP = "level-is-a-slip", _CAUTION
    REPLAY_CUT_SHORT = "replay-cut-short", _CAUTION
    PEAK_LEFT_OUT = "peak-left-out", _CAUTION
    GAP_AT_PEAK = "gap-at-peak", _CAUTION
    REPLAY_NEEDS_POOL = "replay-needs-pool", _CAUTION
    ADVICE_NEEDS_GATES = "advice-needs-gates", _CAUTION
    FOLLOWED_WITHOUT_DANGER_LEVEL = "followed-without-danger-level", _CAUTION
    FOLLOWED_WITHOUT_BALANCE = "followed-without-balance", _CAUTION
    FOLLOWED_WITHOUT_RELEASES = "followed-without-releases", _CAUTION
    FLOODS_CAUGHT_AT_DANGER = "floods-caught-at-danger", _CAUTION
    FLOODS_WITHOUT_BALANCE = "floods-without-balance", _CAUTION
    FLOODS_WITHOUT_RELEASES = "floods-without-releases", _CAUTION
    FOLLOWED_WITHOUT_FORECAST = "followed-without-forecast", _CAUTION
    FLOODS_WITHOUT_FORECAST = "floods-without-forecast", _CAUTION
    FLOODS_CUT_SHORT = "floods-cut-short", _CAUTION
    ADVICE_PASSES_DANGER = "advice-passes-danger", _CAUTION
    NO_FLOODS = "no-floods", _CAUTION

    # Reports
    NO_FONT = "no-font", _CAUTION
    HAND_OVER_IS_PAST = "hand-over-is-past", _CAUTION
    HAND_OVER_NEEDS_PROJECT = "hand-over-needs-project", _CAUTION

    # Comparisons
    EVENT_IS_OPEN_GATE = "event-is-open-gate"
    ERROR_IS_OF_INFLOW = "error-is-of-inflow"
    OPTIMISTIC_PROTOCOL = "optimistic-protocol", _CAUTION
    SCORED_WITH_DANGER_LEVEL = "scored-with-danger-level", _CAUTION
    SCORED_WITH_RULES = "scored-with-rules", _CAUTION
    MIXED_MEAN = "mixed-mean", _CAUTION
    SIMULATED_DAM = "simulated-dam", _CAUTION
    ROWS_LEFT_OUT = "rows-left-out"
    EVENT_IS = "event-is"
    MEAN_OVER_CLASSES = "mean-over-classes"
    NOT_COMPARED = "not-compared", _CAUTION
    FEW_DAYS_SCORED = "few-days-scored"
    FEW_HOURS_SCORED = "few-hours-scored"
    NO_PEERS_LEAVING_ONE_OUT = "no-peers-leaving-one-out"
    IDLE_SWEEP = "idle-sweep"

    # Reading a file
    SET_ASIDE = "set-aside", _CAUTION
    DOUBTFUL = "doubtful", _CAUTION
    FINDINGS_CUT_SHORT = "findings-cut-short", _CAUTION
    NOT_A_ROW = "not-a-row"
    CUT_OFF = "cut-off", _CAUTION
    NOT_A_DATE = "not-a-date", _CAUTION
    NO_DATE = "no-date"
    STRAY_DATE = "stray-date", _CAUTION
    SWAPPED_DATES = "swapped-dates", _CAUTION
    SHORT_ROWS = "short-rows"
    UNKNOWN_FLAGS = "unknown-flags"
    RATE_WITHOUT_TIMES = "rate-without-times", _CAUTION
    NOT_A_STATION = "not-a-station"
    SEVERAL_COLUMNS = "several-columns"
    NOT_RECOGNISED = "not-recognised"
    NOT_READ = "not-read"
    CODE_PAGE_GUESSED = "code-page-guessed", _CAUTION
    NO_UNIT = "no-unit"
    UNCLEAR_NUMBERS = "unclear-numbers"
    NOT_A_GATE_COUNT = "not-a-gate-count"
    LIFTS_IN_PERCENT = "lifts-in-percent"
    RUNNING_TOTAL = "running-total"
    MAY_BE_TOTAL = "may-be-total", _CAUTION
    PART_DAYS = "part-days"
    FORECASTS_SKIPPED = "forecasts-skipped", _CAUTION
    FORECAST_ROWS = "forecast-rows", _CAUTION
    FORECAST_UNREADABLE = "forecast-unreadable", _CAUTION


@dataclass(frozen=True, init=False)
class Notice:
    """Values are numbers in m, mm and m³/s, dates, users' own names, other notices, or tuples of these."""

    code: Code
    values: dict[str, Any]

    def __init__(self, code: Code, /, **values: Any) -> None:
        object.__setattr__(self, "code", code)
        object.__setattr__(self, "values", values)

    def __hash__(self) -> int:
        return hash((self.code, *sorted(self.values.items())))

    @property
    def severity(self) -> Severity:
        return self.code.severity
