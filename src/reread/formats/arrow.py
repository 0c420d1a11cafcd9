"""Parquet files, and the Arrow files in a folder from `datasets.save_to_disk`."""

import io
from collections.abc import Iterator
from typing import Any

from reread.core.errors import RereadError, import_extra

_PARQUET = b"PAR1"
_ARROW_FILE = b"ARROW1"
_ARROW_STREAM = b"\xff\xff\xff\xff"


def matches(data: bytes) -> bool:
    return data.startswith((_PARQUET, _ARROW_FILE, _ARROW_STREAM))


def batches(data: bytes, place: str) -> Iterator[Any]:
    pyarrow = import_extra("pyarrow", "parquet", "Reading Parquet or Arrow")
    try:
        if data.startswith(_PARQUET):
            parquet = import_extra("pyarrow.parquet", "parquet")
            yield from parquet.ParquetFile(io.BytesIO(data)).iter_batches(128)
        elif data.startswith(_ARROW_FILE):
            file = pyarrow.ipc.open_file(data)
            yield from map(file.get_batch, range(file.num_record_batches))
        else:
            yield from pyarrow.ipc.open_stream(data)
    except (pyarrow.ArrowException, OSError) as error:
        raise RereadError(f"{place} is damaged or cut short: {error}") from error
