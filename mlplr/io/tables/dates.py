"""Find the format in which a column writes its dates, and parse them as seconds since 1970.

A format is one for `strptime`. A detected one describes only the day, since any time of day that
follows it has just one reading, and since many programs leave the time out at midnight.
"""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from mlplr.errors import InputError
from mlplr.io.tables.cells import N_HEAD_CELLS, is_date, is_numeral, to_seconds
from mlplr.io.tables.durations import HOURS_AND_MINUTES, duration_to_seconds

ISO_FORMAT = "%Y-%m-%d"
_MAX_DATE_LENGTH = 80
_LAST_TWO_DIGIT_YEAR = 2049  # As in spreadsheets, 50 is 1950. For `strptime`, it is 2050.

_NUMERIC_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d")
_MONTH_ORDERS = ("%Y %m", "%m %Y")
_NAMED_ORDERS = ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y", "%Y %b")
_FORMATS = [
    order.replace(" ", separator)
    for order in _NUMERIC_ORDERS + _MONTH_ORDERS + _NAMED_ORDERS
    for separator in ("-", "/", ".", " ", "")
]
# `strptime` alone would also take the version 3.9.12, the part 4711-03 and the fraction 1/2000.
_DAY = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}"  # with a year of four digits
    r"|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"  # with a year of two
    r"|(19|20)\d\d[-/]\d\d|\d\d[-/](19|20)\d\d"  # a month
    r"|(\d+[-/. ])?[a-z]{3}([-/. ]\d+){0,2}|\d\d[a-z]{3}\d{4}",  # with the name of a month
    re.IGNORECASE,
)
_SEASON = re.compile(r"\d\d(\d\d)[-/](\d\d)")  # such as 2011-12, if the numbers are consecutive
_START_OF_TIME = re.compile(r"(?:,?\s+(?:at )?|(?<=\d)T)(?=\d\d?:\d\d)")
_ZONE = re.compile(r"\s?(?:Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$")
# What people add to a day, and `strptime` does not expect.
_ORNAMENT = re.compile(
    r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "  # the day of the week
    r"|(?<=\d)(st|nd|rd|th)\b( of)?"  # 19th of
    r"|,|(?<=[a-z])\.(?= )|\.(?= [a-z])"  # punctuation round the name of a month
    r"|(?<=\d\.) (?=\d)",  # the spaces in 19. 9. 2024
    re.IGNORECASE,
)
_LONG_MONTH = re.compile(
    r"\b(january|february|march|april|june|july|august|sept(ember)?|october|november|december)\b",
    re.IGNORECASE,
)


def check_date_format(date_format: str) -> None:
    """Raise an error unless `strptime` can read dates in this format."""
    try:
        example = datetime(2024, 1, 31, tzinfo=UTC).strftime(date_format)
    except ValueError:
        example = date_format
    if example == date_format or _strptime(example, date_format) is None:
        raise InputError(
            f"--date-format {date_format!r} is not a format of strptime: write it as in %d/%m/%Y"
        )


def date_formats(cells: list[str], named_format: str | None) -> tuple[str, ...]:
    """Return the formats that fit a column best, or nothing if it is not mostly dates.

    `cells` are its distinct values that are not missing. `named_format` wins if it fits any date.
    """
    detected = _detect_formats(cells)
    if not named_format:
        return detected
    fits = (date_to_seconds(cell, named_format) is not None for cell in cells)
    if detected:
        return (named_format,) if any(fits) else detected
    head = cells[:N_HEAD_CELLS]
    if all(date_to_seconds(cell, named_format) is None for cell in head):
        return ()
    # Some ordinary numbers fit a format such as %Y%m%d by chance.
    holds_dates = all(fits) if all(map(is_numeral, head)) else sum(fits) > len(cells) / 2
    return (named_format,) if holds_dates else ()


def date_to_seconds(cell: str, date_format: str) -> float | None:
    """Return a date as seconds since 1970, or None if it is no date in this format.

    The default zone is UTC.
    """
    seconds = to_seconds(cell) if date_format == ISO_FORMAT else None
    if seconds is not None:
        return seconds
    day, time = _split(cell)
    midnight = _day_to_seconds(day, date_format)
    if midnight is None:
        return _strptime(cell, date_format)
    since_midnight = _time_to_seconds(time) if time else 0
    return None if since_midnight is None else midnight + since_midnight


def split_zone(time: str) -> tuple[str, timedelta | None]:
    """Return a time without its zone, and that zone's offset if it has one, such as +01:00."""
    zone = _ZONE.search(time)
    assert zone is not None  # All parts of the pattern are optional.
    local_time = time[: zone.start()]
    if not zone["sign"]:
        return local_time, None
    offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
    return local_time, -offset if zone["sign"] == "-" else offset


def _detect_formats(cells: list[str]) -> tuple[str, ...]:
    head = cells[:N_HEAD_CELLS]
    if any(map(is_date, head)) and sum(map(is_date, cells)) > len(cells) / 2:
        return (ISO_FORMAT,)
    if not any(_is_day(_split(cell)[0]) for cell in head) or _are_seasons(cells):
        return ()
    n_cells_by_day = Counter(_split(cell)[0] for cell in cells)
    days = list(filter(_is_day, n_cells_by_day))
    n_fitting = {}
    for date_format in _likely_formats(days):
        fitting = [day for day in days if _day_to_seconds(day, date_format) is not None]
        n_fitting[date_format] = sum(n_cells_by_day[day] for day in fitting)
    # A column that mixes two formats holds dates too, so that it is refused and not taken for text.
    n_dates = sum(
        n_cells_by_day[day]
        for day in days
        if any(_day_to_seconds(day, date_format) is not None for date_format in n_fitting)
    )
    if n_dates <= len(cells) / 2:
        return ()
    most = max(n_fitting.values())
    return tuple(date_format for date_format, count in n_fitting.items() if count == most)


def _likely_formats(days: list[str]) -> list[str]:
    """Return the formats that fit any of a sample of the days."""
    sample = days[:: 1 + len(days) // N_HEAD_CELLS]
    formats = [
        date_format
        for date_format in _FORMATS
        if any(_day_to_seconds(day, date_format) is not None for day in sample)
    ]
    # A year of two digits nearly always comes last. Only a steadier first field casts doubt on it.
    if len({day[:2] for day in days}) < len({day[-2:] for day in days}):
        return formats
    return [date_format for date_format in formats if not date_format.startswith("%y")]


def _are_seasons(cells: list[str]) -> bool:
    matches = map(_SEASON.fullmatch, cells)
    are_consecutive = (match and int(match[2]) == int(match[1]) + 1 for match in matches)
    return len(cells) > 1 and all(are_consecutive)


def _split(cell: str) -> tuple[str, str]:
    """Return a date's day and its time of day, which may be empty."""
    if len(cell) > _MAX_DATE_LENGTH:
        return "", ""
    day, *time = _START_OF_TIME.split(cell, maxsplit=1)
    return day, "".join(time)


def _is_day(day: str) -> bool:
    return bool(_DAY.fullmatch(_plain(day)))


def _plain(day: str) -> str:
    """Return `Sep 19 2024` for `Thursday, September 19th, 2024`."""
    return _LONG_MONTH.sub(lambda month: month[0][:3], _ORNAMENT.sub("", day))


# Timestamps are nearly all distinct, but their days are not.
@lru_cache(maxsize=2**16)
def _day_to_seconds(day: str, date_format: str) -> float | None:
    return _strptime(_plain(day), date_format)


def _time_to_seconds(time: str) -> float | None:
    """Return the seconds from midnight in UTC, or None if this is no time of day."""
    local_time, offset = split_zone(time)
    seconds = duration_to_seconds(local_time, HOURS_AND_MINUTES)
    if seconds is None or seconds > 24 * 3600:
        return None
    return seconds - offset.total_seconds() if offset else seconds


def _strptime(text: str, date_format: str) -> float | None:
    try:
        moment = datetime.strptime(text, date_format)
    except (ValueError, re.error):
        return None
    if "%y" in date_format and moment.year > _LAST_TWO_DIGIT_YEAR:
        moment = moment.replace(year=moment.year - 100)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
