"""Reads the CSV files and Excel workbooks whose columns show that they list requirements."""

import csv
import io
import re
import warnings
import zipfile
from itertools import islice
from pathlib import PurePosixPath

from fourfold.errors import InputError
from fourfold_services.sources import exclusions, parts
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.requirements import gitlab, rows
from fourfold_services.sources.requirements.columns import HEADER_ROWS, Table, cell, find_table
from fourfold_services.sources.requirements.items import REQUIREMENT_ID, REQUIREMENT_WORDING

OTHER_TABLE = "a table whose columns are not those of requirements"
_WORKBOOKS = (".xlsx", ".xlsm")
_SEPARATORS = ",;\t|"
#: A sheet may claim a million rows and 16,000 columns for one stray cell.
_MAX_ROWS, _MAX_COLUMNS = 100_000, 1_000
#: XML is some four times as long as the text that it holds.
_MAX_UNPACKED = 4 * exclusions.MAX_EXPORT_BYTES
_REQUIREMENTS_NAME = re.compile(
    r"requirement|(?<![a-z])(?:reqs?|backlog|user.?stories|srs|prd)(?![a-z])", re.I
)


def accepts(path: PurePosixPath) -> bool:
    # Excel keeps a lock file beside a workbook that is open.
    return path.suffix.lower() in (".csv", ".tsv", *_WORKBOOKS) and not path.name.startswith("~$")


def read(file: SourceFile) -> Reading:
    is_workbook = file.path.suffix.lower() in _WORKBOOKS
    tables = _workbook_tables(file) if is_workbook else _csv_tables(file)
    readings = [rows.read(table, file) for table in tables]
    if not readings:
        return Reading(passed_over=OTHER_TABLE)
    return Reading(
        parts.deduplicate(draft for reading in readings for draft in reading.drafts),
        readings[0].passed_over,
        [doubt for reading in readings for doubt in reading.doubts],
        [ref for reading in readings for ref in reading.declined],
    )


def _holds_requirements(table: Table, name: str) -> bool:
    """Whether the table lists requirements. One of products also has an id, a name and a
    description.
    """
    if table.names_requirements or "key" in table.meanings or _REQUIREMENTS_NAME.search(name):
        return True
    if any(gitlab.parse_issue_url(cell(row, "url")) for row in table.rows):
        return True
    if "priority" in table.meanings and table.meanings & {"id", "stakeholder"}:
        return True
    filled = [row for row in table.rows if cell(row, "title") or cell(row, "text")]
    like_requirements = [
        row
        for row in filled
        if REQUIREMENT_ID.fullmatch(cell(row, "id") or cell(row, "ref"))
        or REQUIREMENT_WORDING.search(f"{cell(row, 'title')} {cell(row, 'text')}")
    ]
    return len(table.meanings) > 1 and 2 * len(like_requirements) > len(filled)


def _csv_tables(file: SourceFile) -> list[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), exclusions.MAX_EXPORT_BYTES))

    def header_score(separator: str) -> tuple[int, int]:
        opening = islice(csv.reader(io.StringIO(file.text), delimiter=separator), HEADER_ROWS)
        table = find_table(list(opening), by_one_column=True)
        return (len(table.meanings), table.width) if table else (0, 0)

    if not any(header_score(separator := max(_SEPARATORS, key=header_score))):
        return []
    # An unclosed quote would swallow the rows below it, and their requirements would be dropped.
    ending = "\n\0"
    lines = csv.reader(io.StringIO(file.text + ending), delimiter=separator, skipinitialspace=True)
    *grid, last = lines
    table = find_table(grid, by_one_column=True)
    if not table or not _holds_requirements(table, str(file.path)):
        return []
    if last != ["\0"]:
        raise InputError(f"row {len(grid) + 1}: a quote is opened and never closed")
    return [table]


def _workbook_tables(file: SourceFile) -> list[Table]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNPACKED:
                raise InputError(f"it unpacks to more than {_MAX_UNPACKED // 10**6} MB")
    except zipfile.BadZipFile:
        raise InputError("not an Excel workbook, or one with a password") from None
    tables = []
    # openpyxl warns about styles and extensions, which are not read.
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            values = islice(sheet.iter_rows(values_only=True), _MAX_ROWS + 1)
            grid = [["" if v is None else str(v) for v in row[:_MAX_COLUMNS]] for row in values]
            table = find_table(grid, by_one_column=True)
            if table and _holds_requirements(table, f"{file.path.name} {sheet.title}"):
                if any(map(any, grid[_MAX_ROWS:])):
                    raise InputError(f"sheet {sheet.title}: more than {_MAX_ROWS:,} rows")
                tables.append(table)
    return tables


READER = Reader("requirements", accepts, read, exported=True)
