"""Reading a CSV or Parquet file into named columns, as spreadsheets and other engines write them."""

import csv
import io
import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.checks import Floats
from ..common.errors import OutwitError, listing, unknown
from ..common.extras import require_extra
from ..common.files import FilePath, existing, read_text

_TITLE_ROWS = 20
_FEWEST_NUMBERS = 3
"""In a row of a log: its time, a feature and an event."""
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+") for mark in ".,"}
_WITH_A_UNIT = re.compile(r"\W*\d[\d.,]*(?!st|nd|rd|th)\D{0,5}")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ \xa0\u202f'](?=\d{3}(?!\d))")


def column_name(text: object) -> str:
    """Letter case and outer spaces do not count."""
    return str(text).strip().casefold()


@dataclass(frozen=True)
class Table:
    path: FilePath
    columns: dict[str, Sequence[Any]]
    rows: Sequence[int]
    """Each row's number, as a spreadsheet or an editor shows it."""
    delimiter: str = ""

    def cells(self, name: str) -> Sequence[Any]:
        if name not in self.columns:
            raise unknown(str(self.path), "column", name, self.columns)
        return self.columns[name]

    def labels(self, name: str) -> list[str]:
        """A column as text, with no gaps. Letter case and the kind of space do not count."""
        for index, cell in enumerate(self.cells(name)):
            if cell is None or cell == "" or cell != cell:
                raise OutwitError(f'In {self.path}, row {self.rows[index]}, column "{name}" is empty. Fill it in.')
        return [" ".join(column_name(cell).replace("\0", "").split()) for cell in self.cells(name)]

    def is_words(self, name: str) -> bool:
        """Whether a column has no number, as remarks and dates have none. "12 m" in every row is a faulty number."""
        cells = [cell for cell in self.cells(name) if cell not in (None, "")]
        has_units = bool(cells) and all(_WITH_A_UNIT.fullmatch(str(cell)) for cell in cells)
        return not (has_units or any(map(_is_number, cells)))

    def numbers(self, names: Sequence[str]) -> Floats:
        """(rows, names), all finite."""
        decimal = self._decimal_mark(names)
        values = np.empty((len(self.rows), len(names)))
        for column, name in enumerate(names):
            values[:, column] = [_number(cell, decimal) for cell in self.cells(name)]
        if not np.isfinite(values).all():
            index, column = divmod(int(np.isfinite(values).argmin()), len(names))
            cell = self.columns[names[column]][index]
            raise self._fault(index, names[column], "is empty" if cell in (None, "") else f'is "{cell!s:.40}"')
        return values

    def _fault(self, index: int, name: str, problem: str) -> OutwitError:
        return OutwitError(
            f'In {self.path}, row {self.rows[index]}, column "{name}" {problem}. '
            "Fill in a number, drop the row, or leave the column out by naming the features."
        )

    def _decimal_mark(self, names: Sequence[str]) -> str:
        """One mark for the whole file, from the first cell that can be read in only one way."""
        doubtful = None
        for name in names:
            for index, cell in enumerate(self.cells(name)):
                if isinstance(cell, str) and (place := max(cell.rfind("."), cell.rfind(","))) >= 0:
                    if not _GROUPED[cell[place]].fullmatch(cell):
                        return cell[place]
                    doubtful = doubtful or (index, name, cell, cell[place])
        if doubtful and (doubtful[3] == ",") != (self.delimiter == ";"):
            index, name, cell, _ = doubtful
            raise OutwitError(
                f'In {self.path}, row {self.rows[index]}, column "{name}" is {cell}, which may be thousands or '
                "a fraction. Save the file with commas between cells, decimal points and no thousands separators."
            )
        return doubtful[3] if doubtful else "."


def _is_number(cell: Any) -> bool:
    """With either decimal mark. NaN and infinity count, so that they are reported."""
    return str(cell).casefold().lstrip("+-") == "nan" or not all(math.isnan(_number(cell, mark)) for mark in ".,")


def _is_like_a_row(cells: Iterable[str]) -> bool:
    return sum(_is_number(cell.strip()) for cell in cells) >= _FEWEST_NUMBERS


def _number(cell: Any, decimal: str) -> float:
    """NaN for what is not a number."""
    if isinstance(cell, str):
        if "_" in cell:  # Python would read the name 1_2 as twelve.
            return math.nan
        whole, mark, fraction = cell.replace("\N{MINUS SIGN}", "-").partition(decimal)
        if not whole.lstrip("-").isdigit():
            grouping = "," if decimal == "." else "."
            whole = _SPACED_THOUSANDS.sub("", whole)
            if _GROUPED[grouping].fullmatch(whole):
                whole = whole.replace(grouping, "")
            elif grouping in whole:
                return math.nan
        cell = _TRUTH.get(cell.casefold(), f"{whole}.{fraction}" if mark else whole)
    try:
        return float(cell.total_seconds() if hasattr(cell, "total_seconds") else cell)  # pyright: ignore
    except (TypeError, ValueError):
        return math.nan


def read_table(path: FilePath, required: Collection[str]) -> Table:
    """The header is the first row that has all the `required` names."""
    with existing(path, "log").open("rb") as file:
        start = file.read(4)
    if start == b"PK\x03\x04":
        raise OutwitError(f"{path} is a workbook or an archive. Save the log as CSV or Parquet.")
    return _read_parquet(path) if start == b"PAR1" else _read_csv(path, required)


def _read_parquet(path: FilePath) -> Table:
    require_extra("train", "pyarrow")
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(path)
    except (pyarrow.ArrowException, OSError) as error:
        raise OutwitError(
            f"{path} is not valid Parquet ({error!s:.200}). It may be cut short: copy it again."
        ) from None
    # pandas stores its row index under a name like __index_level_0__.
    names = ["" if name.startswith("__") else name for name in table.column_names]
    return Table(path, _by_name(path, names, (each.to_pylist() for each in table.columns)), range(1, len(table) + 1))


def _read_csv(path: FilePath, required: Collection[str]) -> Table:
    text = read_text(path, "log")
    nearest: list[str] = []
    # The header decides: CSV sniffers are misled by title rows, and by commas in names and numbers.
    for delimiter in ",;\t|":
        filled, titles = _records(path, text, delimiter), []
        for line, header in itertools.islice(filled, _TITLE_ROWS):
            if set(required) <= set(map(column_name, header)):
                for above, _ in (each for each in titles if len(each[1]) == len(header) and _is_like_a_row(each[1])):
                    raise OutwitError(f"In {path}, row {above} has numbers above the header in row {line}. Move it.")
                # A log that was appended to may repeat its header.
                return _tabulate(path, header, [each for each in filled if each[1] != header], delimiter)
            titles.append((line, header))
            nearest = header if len(header) > len(nearest) else nearest
    raise OutwitError(
        f"{path} has no header with the columns {listing(required)}. Its widest first row is: {listing(nearest):.200}. "
        "Rename the columns, or say which they are."
    )


def _records(path: FilePath, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise OutwitError(
            f"{path} is not valid CSV from row {line} on ({error}). Close any quote there, or save it again."
        ) from None


def _tabulate(path: FilePath, header: list[str], body: list[tuple[int, list[str]]], delimiter: str) -> Table:
    width = max(index for index, name in enumerate(header) if name) + 1
    for line, row in body:
        if any("\n" in cell and _is_like_a_row(re.split(rf"[\n{delimiter}]", cell)) for cell in row):
            raise OutwitError(
                f"In {path}, row {line} opens a quote that takes in the rows after it. Close the quote, or remove it."
            )
        if any(row[width:]):
            raise OutwitError(
                f"In {path}, row {line} has more cells than the header. If they are decimal commas, "
                "save the file with semicolons between the cells."
            )
        row += [""] * (width - len(row))
    columns = ([row[index] for _, row in body] for index in range(width))
    return Table(path, _by_name(path, header[:width], columns), [line for line, _ in body], delimiter)


def _by_name(path: FilePath, header: list[str], columns: Iterable[Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """A column with no name, such as a row index, is left out."""
    named: dict[str, Sequence[Any]] = {}
    for name, cells in zip(map(column_name, header), columns, strict=True):
        if name in named:
            raise OutwitError(f'{path} has two columns called "{name}". Rename or remove one.')
        if name:
            named[name] = cells
    return named
