"""Frames to and from JSON Lines, in which, unlike in CSV, nothing about a value has to be guessed."""

import datetime
import decimal
import json
import math
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

# JSON does not tell a count from a round sum, or a time from other text.
_COUNTS = {"rank", "size", "known", "victims", "joined", "left", "inside", "outside", "times", "line", "community"}
_TIMES = {"first_opened", "last_opened", "opened", "first", "last"}
_FLAGS = {"known", "joined"}
# Nor can a table of no rows show which columns are numbers.
_MEASURES = {"score", "paid", "at_risk", "strength", "amount", "usual"}

_EXACT = 2 ** 53  # from here on, one float stands for several integers
_quote = json.JSONEncoder(ensure_ascii=False).encode


class RingfinderWarning(UserWarning):
    """Something about the input or the result that did not stop the run."""


def text(value: Any) -> str:
    """A value as the program is given it."""
    if isinstance(value, str):
        return value
    if pd.api.types.is_bool(value):
        return "true" if value else "false"
    if pd.api.types.is_float(value):
        number = float(value)
        if not number.is_integer():
            return repr(number)
        # With an exponent it is still the same amount, and the program knows it for a rounded id.
        return str(int(number)) if abs(number) < _EXACT else f"{number:.16e}"
    if isinstance(value, datetime.datetime) and value.tzinfo is not None:
        return value.astimezone(datetime.timezone.utc).isoformat()
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return f"{value:f}"
    return value.hex() if isinstance(value, bytes) else str(value)


def ids(column: "pd.Series[Any]") -> "pd.Series[str]":
    """The column as the text by which results name its ids: 7 and 7.0 are "7", and a missing one stays missing."""
    texts = [None if missing else text(value) for value, missing in zip(column, column.isna())]
    return pd.Series(texts, index=column.index, name=column.name, dtype="string")


def _members(name: str, column: "pd.Series[Any]") -> Iterator[str]:
    """The column's "name":value for each row."""
    key = _quote(name) + ":"
    for value, missing in zip(column.astype(object), column.isna()):
        if missing:
            yield key + "null"
        elif not isinstance(value, str) and _is_number(value):
            yield key + text(value)  # unquoted, so that its point is never taken for a thousands mark
        else:
            yield key + _quote(text(value))


def _is_number(value: Any) -> bool:
    fraction = pd.api.types.is_float(value) or isinstance(value, decimal.Decimal)
    return math.isfinite(value) if fraction else bool(pd.api.types.is_integer(value))


def write_frame(source: "pd.DataFrame | pd.Series[Any]", path: Path) -> None:
    frame = source.to_frame(source.name or "id") if isinstance(source, pd.Series) else source
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise ValueError(f"{path.stem} has two columns of one name; rename one of {names}")
    columns = [column for _, column in frame.items()]
    for name, column in zip(names, columns):
        if str(column.dtype).lower() == "float32" and column.abs().ge(2 ** 24).any() and not column.mod(1).any():
            warnings.warn(f"{path.stem}: {name} is float32, which rounds numbers from 16,777,216 on; "
                          "if they are ids, load them again as text or Int64", RingfinderWarning)
    with open(path, "w", encoding="utf-8", newline="") as file:
        if frame.empty:  # only a header can name the columns of no rows; the program goes by content, not extension
            file.write(",".join('"' + name.replace('"', '""') + '"' for name in names) + "\n")
        file.writelines("{" + ",".join(row) + "}\n" for row in zip(*map(_members, names, columns)))


def read_frame(lines: bytes, columns: list[str], *, counts: Collection[str] = _COUNTS,
               flags: bool = False, steps: bool = False) -> pd.DataFrame:
    """A result, typed. ``columns`` serve if it has no rows; with ``steps``, its times are numbers."""
    rows = json.loads(b"[" + b",".join(lines.splitlines()) + b"]")
    typed = {}
    for name in rows[0] if rows else columns:
        values = [None if row[name] == "" else row[name] for row in rows]
        if name in _TIMES and steps:
            typed[name] = pd.Series([value and float(value) for value in values], dtype="float64")
        elif name in _TIMES:
            times = pd.to_datetime(pd.Series(values, dtype=object), utc=True, errors="coerce")
            typed[name] = times.dt.as_unit("us") if hasattr(times.dt, "as_unit") else times  # one unit, rows or none
            if lost := typed[name].isna().sum() - values.count(None):
                warnings.warn(f"{name}: pandas cannot hold {lost} of the times, so they are NaT", RingfinderWarning, 3)
        elif name in _FLAGS and flags:
            typed[name] = pd.Series([value == "true" for value in values], dtype=bool)
        elif rows and isinstance(rows[0][name], str):
            typed[name] = pd.Series(values, dtype="string")
        elif name in counts or name.startswith("level_"):
            typed[name] = pd.Series(values, dtype="Int64")
        else:
            measure = rows or name in _MEASURES or name == "value" and "alert" in columns
            typed[name] = pd.Series(values, dtype="float64" if measure else "string")
    return pd.DataFrame(typed)
