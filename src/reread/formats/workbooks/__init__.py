"""Workbooks, with each cell as its author sees it."""

from reread.core.errors import RereadError
from reread.formats.tables.sheet import Sheet
from reread.formats.workbooks import ods, xls, xlsx
from reread.formats.workbooks.cells import filled_rows

_READERS = {"xlsx": xlsx.grids, "xls": xls.grids, "ods": ods.grids}


def read_workbook(data: bytes, place: str, container: str) -> list[Sheet]:
    try:
        return [
            Sheet(f"{place}, sheet {grid.name!r}", filled_rows(grid), grid.name, "workbook")
            for grid in _READERS[container](data)
        ]
    except (RereadError, MemoryError):
        raise
    except Exception as error:  # a broken workbook can fail in zipfile, in a parser or in its library
        raise RereadError(f"{place} is a damaged workbook ({error}). Open it and save it again.") from error
