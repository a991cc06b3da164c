"""How much the reader takes, and which values no dam can have."""

MAX_BYTES = 250_000_000  # also after unpacking
MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_SHEET_CELLS = 20_000_000
MAX_YEARS = 300
MAX_GATES = 150
MAX_FINDINGS = 50_000
HEAD_LINES = 200  # the header is looked for in this many lines

LOWEST_LEVEL = -450.0  # the Dead Sea lies at about -430 m
HIGHEST_LEVEL = 6_000.0
MAX_RAIN = 1_900.0  # the world record for a day is 1,825 mm
