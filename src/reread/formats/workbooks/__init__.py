"""Workbooks, with each cell as its author sees it."""

from reread.core.errors import RereadError
from reread.formats.tables.sheet import Sheet
from reread.formats.workbooks import ods, xls, xlsx

_READERS = {"xlsx": xlsx.sheets, "xls": xls.sheets, "ods": ods.sheets}


def read_workbook(data: bytes, place: str, container: str) -> list[Sheet]:
    try:
        return list(_READERS[container](data, place))
    except (RereadError, MemoryError):
        raise
    except Exception as error:  # a broken workbook can fail in zipfile, in a parser or in its library
        raise RereadError(f"{place} is a damaged workbook ({error}). Open it and save it again.") from error
