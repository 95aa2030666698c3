"""Find the format in which a column writes its dates, and parse them as seconds since 1970.

A format is one for `strptime`. A detected one describes only the day, since any time of day that
follows it has just one reading, and since many programs leave the time out at midnight.
"""

import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from mlplr.errors import InputError
from mlplr.io.tables.cells import N_HEAD_CELLS, is_iso_date, is_numeral, iso_date_to_seconds
from mlplr.io.tables.centuries import DEFAULT_LAST_YEAR, full_year
from mlplr.io.tables.durations import HOURS_AND_MINUTES, duration_to_seconds

ISO_FORMAT = "%Y-%m-%d"
_MAX_DATE_LENGTH = 80
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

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
# Dates that no detected format describes.
_OTHER_DATE = re.compile(
    r"(\w+\.?,? )?\d\d?[-/. ]+(de )?[^\W\d_]{3,}[-/., ]+(de )?(19|20)\d\d"  # 1. März 2024
    r"|(19|20)\d\d[年년].+"  # 2024年3月1日
    r"|(19|20)\d{6}T\d{4,6}Z?"  # 20240301T1504
    r"|(\w+ )?[^\W\d_]{3} +\d\d?"  # Fri Mar 1, whose year follows its time
    r"(?= \d\d:\d\d).* (19|20)\d\d"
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


def date_formats(cells: list[str], named_formats: tuple[str, ...]) -> tuple[str, ...]:
    """Return the formats that fit a column best, or nothing if it is not mostly dates.

    `cells` are its distinct values that are not missing. A named format wins if it fits any date.
    """
    detected = _detect_formats(cells)
    fitting = [name for name in dict.fromkeys(named_formats) if _fits(cells, name, bool(detected))]
    if len(fitting) < 2:
        return tuple(fitting) or detected
    n_dates = {name: sum(_is_in_format(cell, name) for cell in cells) for name in fitting}
    return tuple(name for name in fitting if n_dates[name] == max(n_dates.values()))


def date_to_seconds(
    cell: str, date_format: str, last_year: int = DEFAULT_LAST_YEAR
) -> float | None:
    """Return a date as seconds since 1970, or None if it is no date in this format.

    The default zone is UTC. A two-digit year is one of the hundred up to `last_year`.
    """
    # `fromisoformat` would take the timestamp 1701011200000 for a day in 1701.
    may_be_iso = date_format == ISO_FORMAT and not cell[: len("YYYYMMDDT")].isdigit()
    seconds = iso_date_to_seconds(cell) if may_be_iso else None
    if seconds is not None:
        return seconds
    day, time = _split(cell)
    midnight = _day_to_seconds(day, date_format, last_year)
    if midnight is None:
        return _strptime(cell, date_format, last_year)
    since_midnight = _time_to_seconds(time) if time else 0
    return None if since_midnight is None else midnight + since_midnight


def years_of(cells: list[str], date_format: str) -> set[int]:
    """Return the years of those cells that are dates in this format."""
    one_of_each_day = {_split(cell)[0]: cell for cell in cells}.values()
    moments = {date_to_seconds(cell, date_format) for cell in one_of_each_day}
    return {(_EPOCH + timedelta(seconds=moment)).year for moment in moments if moment is not None}


def has_unreadable_time(cell: str) -> bool:
    """Tell whether a date is followed by a time of day that cannot be read, such as 9:30 EST."""
    _, time = _split(cell)
    return bool(time) and _time_to_seconds(time) is None


def swaps_day_and_month(first_format: str, second_format: str) -> bool:
    """Tell whether one format starts with the day and the month, and the other the other way."""
    starts = {"".join(re.findall("%(.)", name)[:2]) for name in (first_format, second_format)}
    return starts == {"dm", "md"}


def resemble_dates(cells: list[str]) -> bool:
    """Tell whether most of the first cells look like dates, in a format that is not detected."""
    head = [cell[:_MAX_DATE_LENGTH] for cell in cells[:N_HEAD_CELLS]]
    matches = [
        _OTHER_DATE.fullmatch(cell) or _OTHER_DATE.fullmatch(_split(cell)[0]) for cell in head
    ]
    return sum(map(bool, matches)) > len(head) / 2


def split_zone(time: str) -> tuple[str, timedelta | None]:
    """Return a time without its zone, and that zone's offset if it has one, such as +01:00."""
    zone = _ZONE.search(time)
    assert zone is not None  # All parts of the pattern are optional.
    local_time = time[: zone.start()]
    if not zone["sign"]:
        return local_time, None
    offset = timedelta(hours=int(zone["hours"]), minutes=int(zone["minutes"] or 0))
    return local_time, -offset if zone["sign"] == "-" else offset


def _fits(cells: list[str], named_format: str, are_dates: bool) -> bool:
    """Tell whether a named format applies to a column. `are_dates` says that any cell will do."""
    fits = (_is_in_format(cell, named_format) for cell in cells)
    if are_dates:
        return any(fits)
    head = cells[:N_HEAD_CELLS]
    if not any(_is_in_format(cell, named_format) for cell in head):
        return False
    # Some ordinary numbers fit a format such as %Y%m%d by chance.
    return all(fits) if all(map(is_numeral, head)) else sum(fits) > len(cells) / 2


def _is_in_format(cell: str, date_format: str) -> bool:
    return date_to_seconds(cell, date_format) is not None


def _detect_formats(cells: list[str]) -> tuple[str, ...]:
    head = cells[:N_HEAD_CELLS]
    if any(map(is_iso_date, head)) and sum(map(is_iso_date, cells)) > len(cells) / 2:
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
    # Even steps alone would miss one of two formats that alternate.
    sample = days[:N_HEAD_CELLS] + days[:: 1 + len(days) // N_HEAD_CELLS]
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
def _day_to_seconds(day: str, date_format: str, last_year: int = DEFAULT_LAST_YEAR) -> float | None:
    return _strptime(_plain(day), date_format, last_year)


def _time_to_seconds(time: str) -> float | None:
    """Return the seconds from midnight in UTC, or None if this is no time of day."""
    local_time, offset = split_zone(time)
    seconds = duration_to_seconds(local_time, HOURS_AND_MINUTES)
    if seconds is None or seconds > 24 * 3600:
        return None
    return seconds - offset.total_seconds() if offset else seconds


def _strptime(text: str, date_format: str, last_year: int = DEFAULT_LAST_YEAR) -> float | None:
    try:
        moment = datetime.strptime(text, date_format)
        if "%y" in date_format:
            moment = moment.replace(year=full_year(moment.year, last_year))
    except (ValueError, re.error):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
