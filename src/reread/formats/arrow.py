"""Parquet files, and the Arrow files in a folder from `datasets.save_to_disk`."""

import io
from typing import Any

from reread.core.errors import RereadError, import_extra
from reread.formats.sources import check_unpacked

_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"


def matches(data: bytes) -> bool:
    return data.startswith((_PARQUET, _ARROW_FILE, _ARROW_STREAM))


def rows(data: bytes, place: str) -> list[dict[str, Any]]:
    pyarrow = import_extra("pyarrow", "parquet")
    try:
        if data.startswith(_PARQUET):
            file = import_extra("pyarrow.parquet", "parquet").ParquetFile(io.BytesIO(data))
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_unpacked(place, 1, sum(group.total_byte_size for group in groups))
            batches = file.iter_batches(256)
        elif data.startswith(_ARROW_FILE):
            batches = pyarrow.ipc.open_file(data).read_all().to_batches()
        else:
            batches = pyarrow.ipc.open_stream(data)
        found, size = [], 0
        for batch in batches:  # a repeated value takes its full size only here
            size += batch.nbytes
            check_unpacked(place, 1, size)
            found += batch.to_pylist()
        return found
    except (pyarrow.ArrowException, OSError) as error:
        raise RereadError(f"{place} is damaged or cut short: {error}") from error
