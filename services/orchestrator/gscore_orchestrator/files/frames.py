"""The rows of a data frame, or of any iterable, without importing the library that made it."""

from collections.abc import Iterable, Mapping
from typing import Any

from gscore_orchestrator.problems import FaultError


def rows_of(given: Any) -> list[Any]:
    if hasattr(given, "collect_schema"):  # Polars, lazy or not
        return list(given.lazy().collect().iter_rows(named=True))
    if hasattr(given, "to_pylist"):  # Arrow
        return list(given.to_pylist())
    if hasattr(given, "itertuples"):  # pandas
        levels = [name for name in given.index.names if name is not None and name not in given.columns]
        frame = given.reset_index(levels) if levels else given
        if frame.columns.has_duplicates:
            raise FaultError("doubled_column", column=str(frame.columns[frame.columns.duplicated()][0]))
        return rows_of({name: column.tolist() for name, column in frame.items()})
    if isinstance(given, Mapping):
        columns = given.values()
        if all(isinstance(each, list) for each in columns) and len(set(map(len, columns))) <= 1:
            return [dict(zip(given, cells, strict=True)) for cells in zip(*columns, strict=True)]
    elif isinstance(given, Iterable) and not isinstance(given, bytes) and not hasattr(given, "read"):
        return list(given)
    raise FaultError("not_rows", given=type(given).__name__)
