"""How much the reader takes."""

MAX_BYTES = 250_000_000  # also after unpacking
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_SHEET_CELLS = 20_000_000
MAX_YEARBOOK_CELLS = 1_000_000
MAX_NAMES = 5_000  # different dams, variables, units or flags in a column
MAX_YEARS = 300
MAX_LEAD = 60  # days that a forecast looks ahead
MAX_TIMED_LEAD = 40  # the same with times of day, whose minutes must number fewer than 60,000
MAX_MEMBERS = 200
MAX_FINDINGS = 50_000
HEAD_LINES = 200  # the header is looked for in this many lines
