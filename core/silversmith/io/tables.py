"""Tables as people save them, and tables that are safe to open in a spreadsheet."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from silversmith.errors import InputError
from silversmith.io.limits import MAX_TABLE_BYTES
from silversmith.io.load import PathLike
from silversmith.io.numbers import as_numbers
from silversmith.io.text import decode
from silversmith.io.write import replacing

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 50
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*(?:[=@]|[+-](?![\d.]+$)))")
_SHEET_ROWS = 2**20
_END = "\0"  # put after the last line, where only a quote that is left open takes it into a cell

_Row = tuple[int, list[str]]


def read_table(
    path: PathLike,
    *,
    required: Collection[str] = (),
    numbers: Collection[str] = (),
    aliases: Mapping[str, str] | None = None,
    name: str | None = None,
) -> pd.DataFrame:
    """Read a CSV file with any common separator, or an .xlsx workbook.

    Title rows, empty rows and empty columns are left out. Headers come back in lower case, with
    ``_`` between words. Cells stay text, so case ``007`` is not 7.

    Parameters
    ----------
    path
        The file.
    required
        Columns that must be there. They also tell the header from a title, and the right sheet.
    numbers
        Columns to read as floats, if present, with a decimal point or comma. Empty cells are NaN.
    aliases
        The column that each other header stands for, such as ``{"reader": "rater"}``.
    name
        What messages call the file.

    Returns
    -------
    pandas.DataFrame
        Indexed by the line in the file, for messages.
    """
    path = Path(path)
    name = name or path.name
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    _check_length(name, path.stat().st_size)
    data = path.read_bytes()
    workbook = data.startswith(b"PK\x03\x04")
    meanings = {each: each for each in (*required, *numbers)} | dict(aliases or {})
    known = {_letters(header): column for header, column in meanings.items()}
    try:
        readings = _sheets(data, name) if workbook else _splits(data, name)
        line, header, rows = _find_header(readings, required, known, name)
        table = _tabulate(header, rows, name, line)
    except InputError:
        raise
    except (csv.Error, zipfile.BadZipFile, KeyError, SyntaxError, ValueError, OSError) as error:
        raise InputError(f"{name} is damaged ({error}). Save it again as CSV or .xlsx.") from error
    present = [column for column in numbers if column in table]
    return table.assign(
        **{each: as_numbers(table, each, name, typed=not workbook) for each in present}
    )


def write_table(table: pd.DataFrame, path: PathLike) -> Path:
    """Write a table without its index, as .xlsx if the name says so and else as CSV."""
    path = Path(path)
    with replacing(path) as draft:
        draft.write_bytes(table_bytes(table, workbook=path.suffix.lower() == ".xlsx"))
    return path


def table_bytes(table: pd.DataFrame, *, workbook: bool = False) -> bytes:
    r"""A table as UTF-8 CSV, or as an .xlsx workbook, in which no text can become a formula.

    In CSV such text gets a leading apostrophe, which `read_table` takes off again.

    Examples
    --------
    >>> table_bytes(pd.DataFrame({"case": ["007", "=1+1"], "value": [-1.5, None]}))
    b"case,value\n007,-1.5\n'=1+1,\n"
    """
    if workbook:
        return _workbook_bytes(table)
    safe = table.rename(columns=_defused)
    for index in range(safe.shape[1]):
        column = safe.iloc[:, index]
        if not pd.api.types.is_numeric_dtype(column):
            changes = {text: new for text in column.unique() if (new := _defused(text)) is not text}
            if changes:
                safe.isetitem(index, column.astype(object).replace(changes).to_numpy())
    return safe.to_csv(index=False, lineterminator="\n").encode()


def _defused(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    # A lone carriage return is left unquoted by the CSV writer, and would start a new row.
    text = re.sub("\r\n?", "\n", cell) if "\r" in cell else cell
    return "'" + text if _FORMULA.match(text) else text


def _workbook_bytes(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(table) >= _SHEET_ROWS:
        raise InputError(f"The table has {len(table):,} rows, too many for a sheet. Write CSV.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else str(value) if value in (np.inf, -np.inf) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", value))
        text.data_type = "s"
        return text

    for row in [tuple(table.columns), *table.itertuples(index=False, name=None)]:
        sheet.append([cell(value) for value in row])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _check_length(name: str, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise InputError(
            f"{name} holds {size / 2**20:,.0f} MiB, and the limit for a table is "
            f"{MAX_TABLE_BYTES // 2**20} MiB. Split it."
        )


def _splits(data: bytes, name: str) -> list[Iterator[_Row]]:
    """The rows that each separator would give."""
    text = decode(data, name)

    def rows(separator: str) -> Iterator[_Row]:
        lines = io.StringIO(f"{text}\n{_END}", newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        line = 1
        for cells in takewhile([_END].__ne__, reader):
            yield line, [_clean(cell) for cell in cells]
            line = reader.line_num + 1

    return [rows(separator) for separator in _SEPARATORS]


def _clean(cell: str) -> str:
    text = cell.strip()
    if text.startswith("'") and _FORMULA.match(text):
        return text[1:]
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text  # Excel's ="007"


def _sheets(data: bytes, name: str) -> list[Iterator[_Row]]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_length(name, sum(member.file_size for member in archive.infolist()))

    def rows(sheet: Any) -> Iterator[_Row]:
        sheet.reset_dimensions()  # programs often state them wrongly
        for line, cells in enumerate(sheet.iter_rows(), 1):
            yield line, [_cell_text(cell) for cell in cells]

    book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    return [rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format):  # 7, shown as 007
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value).strip()


def _find_header(
    readings: Iterable[Iterator[_Row]],
    required: Collection[str],
    known: Mapping[str, str],
    name: str,
) -> tuple[int, list[str], Iterator[_Row]]:
    """The first of the rows that have most required columns, and then most columns of any kind."""
    best: tuple[tuple[int, int], int, list[str], list[_Row], Iterator[_Row]] | None = None
    for rows in readings:
        top = list(islice((row for row in rows if any(row[1])), _TITLE_ROWS))
        for index, (line, cells) in enumerate(top):
            header = [known.get(_letters(cell)) or _snake_case(cell) for cell in cells]
            # pandas and R leave the heading of their first column empty.
            worded = sum(any(map(str.isalpha, cell)) for cell in cells) + (not cells[0])
            merit = (len(set(required) & set(header)), worded)
            if best is None or merit > best[0]:
                best = merit, line, header, top[index + 1 :], rows
            if len(required) > 1 and merit[0] == len(required):
                break
    if best is None:
        raise InputError(f"{name} is empty. Give a table with a header row.")
    _, line, header, top, rest = best
    if missing := [column for column in required if column not in header]:
        raise InputError(
            f"{name} has no column {', '.join(missing)}: line {line} has "
            f"{', '.join(filter(None, header))[:200]}. Add or rename it."
        )
    return line, header, (row for part in (top, rest) for row in part)


def _snake_case(header: str) -> str:
    return re.sub(r"[\s_-]+|(?<=[a-z]{2})(?=[A-Z])", "_", header).casefold()


def _letters(header: str) -> str:
    return re.sub(r"[\s_.-]+", "", header).casefold()


def _tabulate(header: list[str], rows: Iterator[_Row], name: str, header_line: int) -> pd.DataFrame:
    named = [index for index, column in enumerate(header) if column]
    columns = [header[index] for index in named]
    if twice := [column for column in columns if columns.count(column) > 1]:
        raise InputError(f"{name} has two columns {twice[0]} on line {header_line}. Rename one.")
    lines, records = [], []
    for line, cells in rows:
        if cells and cells[-1].endswith(_END):
            raise InputError(f"{name} opens a quote on line {line} and never closes it. Close it.")
        if any(cells[named[-1] + 1 :]):
            raise InputError(
                f"{name} has more cells on line {line} than its header has names. Name every "
                "column, and put quotes around cells that hold the separator."
            )
        if any(cells):
            lines.append(line)
            records.append([cells[index] if index < len(cells) else "" for index in named])
    return pd.DataFrame(records, index=pd.Index(lines, name="line"), columns=columns, dtype=str)
