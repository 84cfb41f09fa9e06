"""How much data is too much, and how little too little."""

from latentry.errors import InputError

MAX_COLUMNS = 3_000
MAX_WIDTH = 20_000
MAX_LINE = 1_000_000
MAX_CELLS = 200_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_UNPACKED = 4_000_000_000
MIN_ROWS = 20
SPARE_ROWS = 5


def check_cells(rows: int, columns: int, limit: int = MAX_CELLS) -> None:
    check_width(columns)
    if rows * columns > limit:
        raise InputError(
            f"The table has about {rows:,} rows of {columns:,} columns, and the limit is "
            f"{limit:,} cells. Use a sample of the rows, or their covariance matrix with --rows."
        )


def check_width(columns: int) -> None:
    if columns > MAX_WIDTH:
        raise InputError(
            f"The table has about {columns:,} columns, and the limit is {MAX_WIDTH:,}. "
            "Each column should be a variable, and each row an observation."
        )


def check_columns(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit for one run is {MAX_COLUMNS:,}. "
            "Choose some with --columns."
        )


def check_rows(rows: int) -> None:
    if rows < MIN_ROWS:
        raise InputError(f"Too few rows: at least {MIN_ROWS} are needed, and there are {rows}.")


def is_wide(rows: int, columns: int) -> bool:
    """Whether the correlation matrix is singular, or nearly, merely for want of rows."""
    return rows < columns + SPARE_ROWS
