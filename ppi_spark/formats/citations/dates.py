"""The dates of NLM's records, which give a year, a month and a day as separate texts."""

import functools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ppi_spark.arrays import Indices
from ppi_spark.formats.fields import Fields
from ppi_spark.kernels import Bytes, Offsets, lean_kernel, text_buffers

_DATES, _PARTS = ("published", "entered", "created", "revised"), ("year", "month", "day")
_MEDLINE_DATE = r"(?P<year>[12]\d{3})(?: (?P<month>[A-Za-z]{3})(?: (?P<day>\d{1,2})\b)?)?"
_MONTHS = np.array([*map(int.from_bytes, b"jan feb mar apr may jun jul aug sep oct nov dec".split())])
_ZERO, _NINE, _LOWER_CASE_BIT = b"09 "
_YEARS = 10_000


def date_columns(fields: Fields) -> dict[str, pa.Array]:
    places = np.array([[fields.first_places(f"{date}_{part}") for date in _DATES] for part in _PARTS])
    parts = _numbers(fields.text, places)
    # Such as "1998 Dec-1999 Jan". It stands in for any part of the date of publication that is missing.
    written = pc.extract_regex(fields.first("medline_date"), _MEDLINE_DATE).flatten()
    stand_ins = _numbers(pa.concat_arrays(written), np.arange(len(_PARTS) * fields.count))
    np.copyto(parts[:, 0], stand_ins.reshape(len(_PARTS), -1), where=places[:, 0] < 0)
    published, entered, created, revised = _dates(*parts)
    return {
        "year": pa.array(parts[0, 0], mask=np.asarray(published.is_null())),
        "published": published,
        "entered": pc.coalesce(entered, created),
        "revised": revised,
    }


def _dates(years: Offsets, months: Offsets, days: Offsets) -> list[pa.Array]:
    """A missing month or day is the first; a day past the month's end is its last."""
    month, starts = 12 * years.clip(0, _YEARS - 1) + abs(months).clip(1, 12) - 1, _month_starts()
    dates = np.minimum(starts[month] + days.clip(1, 31).astype(np.int32), starts[month + 1]) - 1
    unknown = (years <= 0) | (years >= _YEARS)
    return [pa.array(own, pa.date32(), mask) for own, mask in zip(dates, unknown, strict=True)]


@functools.cache
def _month_starts() -> NDArray[np.int32]:
    """The number of the first day of each month since the year 0."""
    months = np.datetime64("0000-01") + np.arange(12 * _YEARS + 1)
    return months.astype("datetime64[D]").astype(np.int32)


def _numbers(texts: pa.Array, places: Indices) -> Offsets:
    """The number in the text at each place, or minus that of the month that it names, or else 0."""
    numbers = np.zeros(places.shape, np.int64)
    _read_numbers(*text_buffers(texts), places.ravel(), numbers.ravel())
    return numbers


@lean_kernel
def _read_numbers(data: Bytes, offsets: Offsets, places: Indices, numbers: Offsets) -> None:
    for row in range(len(places)):
        if places[row] < 0:
            continue
        at, end = offsets[places[row]], offsets[places[row] + 1]
        if end - at >= 3 and data[at] > _NINE:
            name = 0
            for letter in range(at, at + 3):
                name = name << 8 | data[letter] | _LOWER_CASE_BIT
            for month in range(len(_MONTHS)):
                if _MONTHS[month] == name:
                    numbers[row] = -1 - month
            continue
        number = 0
        while at < end and _ZERO <= data[at] <= _NINE:
            number, at = min(10 * number + data[at] - _ZERO, _YEARS), at + 1
        numbers[row] = number if at == end else 0
