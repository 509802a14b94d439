"""The largest inputs that the readers take."""

from fuzzgen.formats.errors import FormatError

MODEL_BYTES = 16 << 20
TABLE_BYTES = 1 << 30
WORKBOOK_BYTES = 256 << 20
"""Of an .xlsx file once unpacked."""
COLUMNS = 4096
VARIABLES = 512
TERMS = 20_000
"""Of one variable. A first-order Sugeno output has a term for each rule."""
INPUT_SETS, OUTPUT_SETS = 1000, 256
RULES = 100_000
POINTS = 10_000
NESTING = 32
"""Of parentheses, of hedges, and of files in a fuzzy tree."""
OPERATIONS = 100
"""In one formula, unless it is linear."""
TREE_FILES = 64
LARGEST_END = 1e100
"""Of a range, in magnitude."""


def require_at_most(limit: int, count: int, what: str) -> None:
    if count > limit:
        raise FormatError(f"more than the limit of {limit:,} {what}")


def modest(low: float, high: float) -> tuple[float, float]:
    """A range in which sums and squares stay finite. The model refuses an infinite one itself."""
    if any(LARGEST_END < abs(end) < float("inf") for end in (low, high)):
        raise FormatError(f"a range must stay within the limit of ±{LARGEST_END:g}")
    return low, high
