"""Parse dates by a pattern of Java's `SimpleDateFormat`, which is how ARFF declares them.

In a pattern such as `M/d/yy hh:mm a`, each run of one letter is a field. `strptime` cannot stand in
for it: it lacks several fields, and gives a two-digit year another century.
"""

import re
from datetime import date, datetime, time, timezone

from mlplr.io.tables.centuries import full_year
from mlplr.io.tables.dates import split_zone

_MAX_YEARS_AHEAD = 20  # A two-digit year is at most this far in the future.
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Literal text in single quotes, or else a run of one character.
_PATTERN_PART = re.compile(r"'(?:[^']|'')*'|(.)\1*")
_NUMBER_LETTERS = "yMdDHkKhmsS"
_ZONE = r"z|utc|gmt|(?:gmt)?[+-]\d\d?(?::?\d\d)?"
_TEXT_FIELDS = {"M": "[a-z]+", "E": "[a-z]+", "a": "am|pm", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
# Java has four ways to count the hours.
_HOUR_RANGES = {"H": range(24), "k": range(1, 25), "K": range(12), "h": range(1, 13)}


class JavaDateFormat:
    """A pattern such as `dd/MM/yyyy`, with English names of months and numeric time zones."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        parts = [match[0] for match in _PATTERN_PART.finditer(pattern)]
        self.year_digits = sum(len(part) for part in parts if part[0] == "y")
        next_parts = [*parts[1:], " "]
        self._letters = [part[0] for part in parts if _is_number(part) or part[0] in _TEXT_FIELDS]
        self._regex = re.compile("".join(map(_to_regex, parts, next_parts)), re.IGNORECASE)

    def parse(self, text: str) -> datetime:
        """Return the moment, or raise a ValueError. Absent fields are those of 1970-01-01 00:00."""
        match = self._regex.fullmatch(text.strip())
        if not match:
            raise ValueError(f"{text!r} does not match {self.pattern}")
        fields = dict(zip(self._letters, match.groups(), strict=True))
        _, offset = split_zone(fields.get("X") or fields.get("Z") or fields.get("z", ""))
        time_of_day = time(
            hour=_hour(fields),
            minute=int(fields.get("m", 0)),
            second=int(fields.get("s", 0)),
            microsecond=_microsecond(fields.get("S", "0")),
            tzinfo=None if offset is None else timezone(offset),
        )
        return datetime.combine(_date(fields), time_of_day)


def _is_number(part: str) -> bool:
    is_month_name = part.startswith("MMM")
    return part[0] in _NUMBER_LETTERS and not is_month_name


def _to_regex(part: str, next_part: str) -> str:
    """Return the regular expression for a part of a pattern. That of a field is one group."""
    if _is_number(part):
        if _is_number(next_part):  # Nothing but the width separates the numbers of yyyyMMdd.
            return rf"(\d{{{len(part)}}})"
        return r"(\d{4})" if part.startswith("yyy") else r"(\d{1,9})"
    if part[0] in _TEXT_FIELDS:
        return f"({_TEXT_FIELDS[part[0]]})"
    if part.isspace():
        return r"\s+"
    # Two quotes stand for one, and a single quote only delimits.
    literal = re.sub("'('?)", r"\1", part)
    return re.escape(literal)


def _date(fields: dict[str, str]) -> date:
    year_digits = fields.get("y", "1970")
    if len(year_digits) != 2:
        return _date_in_year(int(year_digits), fields)
    today = date.today()
    last_year = today.year + _MAX_YEARS_AHEAD
    year = full_year(int(year_digits), last_year)
    day = _date_in_year(year, fields)
    is_too_late = (day.year, day.month, day.day) > (last_year, today.month, today.day)
    return _date_in_year(year - 100, fields) if is_too_late else day


def _date_in_year(year: int, fields: dict[str, str]) -> date:
    if "D" in fields:  # the day of the year
        return datetime.strptime(f"{year} {fields['D']}", "%Y %j").date()
    return date(year, _month(fields.get("M", "1")), int(fields.get("d", 1)))


def _month(text: str) -> int:
    if text.isdecimal():
        return int(text)
    return _MONTHS.index(text[:3].lower()) + 1


def _hour(fields: dict[str, str]) -> int:
    """Return the hour from 0 to 23."""
    is_afternoon = fields.get("a", "").lower() == "pm"
    for letter, valid_hours in _HOUR_RANGES.items():
        if letter not in fields:
            continue
        hour = int(fields[letter])
        if hour not in valid_hours:
            raise ValueError(f"{hour} is not a valid hour for {letter}")
        hour %= len(valid_hours)
        return hour + 12 if is_afternoon and hour < 12 else hour
    return 0


def _microsecond(digits: str) -> int:
    # Java counts milliseconds, so .5 is 0.005. More than three digits can only be a fraction.
    decimals = digits.zfill(3)
    return int(decimals.ljust(6, "0")[:6])
