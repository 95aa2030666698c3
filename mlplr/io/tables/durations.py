"""Parse durations, such as 2:00:00 or 1h 30m, as seconds. A time of day counts from midnight."""

import re

import pandas as pd

# The two readings of 3:45.
HOURS_AND_MINUTES = "%H:%M"
MINUTES_AND_SECONDS = "%M:%S"
_TWO_READINGS = (HOURS_AND_MINUTES, MINUTES_AND_SECONDS)
_UNAMBIGUOUS = "%H:%M:%S"

_CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,9}) days?,? \+?|(?P<minus>-))?"  # days as Python writes them, or a sign
    r"(?P<first>\d{1,9}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?",
    re.IGNORECASE,
)
# Such as 1h 30m or 2min 3.5s, and ISO 8601's PT1H30M. Months and years have no fixed length.
_IN_WORDS = re.compile(
    r"(?:\d{1,5}(?:\.\d+)? ?(?:days?|hours?|hr|min(?:utes?)?|sec(?:onds?)?|ms|[hms]) ?){1,4}"
    r"|P(?=.)(?:\d{1,5}D)?(?:T(?=\d)(?:\d{1,5}H)?(?:\d{1,5}M)?(?:\d{1,9}(?:\.\d+)?S)?)?"
)
_TWO_FIELDS = re.compile(r"-?\d+:\d\d")
_ONE_FIELD = re.compile(r"[\d.]+ ?[a-z]+")


def is_duration(cell: str) -> bool:
    """Tell whether the cell is written as a duration or a time of day."""
    return bool(_CLOCK.fullmatch(cell) or _IN_WORDS.fullmatch(cell))


def duration_formats(cells: list[str], named_formats: tuple[str, ...]) -> tuple[str, ...]:
    """Return what 3:45 may mean among these cells, or nothing if they are not mostly durations."""
    durations = list(filter(is_duration, cells))
    if len(durations) <= len(cells) / 2:
        return ()
    # Without a cell such as 1m 30s, the m of 5m may as well be metres.
    if _UNAMBIGUOUS not in named_formats and all(map(_ONE_FIELD.fullmatch, durations)):
        return ()
    named = tuple(name for name in _TWO_READINGS if name in named_formats)
    if named:
        return named
    if any(map(_TWO_FIELDS.fullmatch, durations)):
        return _TWO_READINGS
    return (_UNAMBIGUOUS,)


def duration_to_seconds(cell: str, clock_format: str) -> float | None:
    """Return a duration's seconds, or None if it is none. `clock_format` says what 3:45 means."""
    clock = _CLOCK.fullmatch(cell)
    if clock:
        return _clock_to_seconds(clock, clock_format)
    if not _IN_WORDS.fullmatch(cell):
        return None
    duration = pd.to_timedelta(cell, errors="coerce")
    return None if pd.isna(duration) else float(duration.total_seconds())


def seconds_per(unit: str) -> float | None:
    """Return 60 for "min", and so on, or None if this is no unit of time. "m" may be metres."""
    return None if unit == "m" else duration_to_seconds(f"1 {unit}", _UNAMBIGUOUS)


def _clock_to_seconds(clock: re.Match[str], clock_format: str) -> float | None:
    fields = [int(field) for field in clock.group("first", "second", "third") if field]
    lacks_hours = clock["fraction"] or (clock_format == MINUTES_AND_SECONDS and not clock["half"])
    if len(fields) == 2:
        fields = [0, *fields] if lacks_hours else [*fields, 0]
    hours, minutes, seconds = fields
    if clock["half"]:
        if hours > 12:
            return None
        hours = hours % 12 + (12 if clock["half"] in "pP" else 0)
    hours += 24 * int(clock["days"] or 0)
    fraction = float((clock["fraction"] or "0").replace(",", "."))
    total = 3600 * hours + 60 * minutes + seconds + fraction
    return -total if clock["minus"] else total
