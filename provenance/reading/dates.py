"""Stated times of submission. Each is read as the latest moment that it can mean."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?m\b)?")
_SERIAL = re.compile(r"[3-7]\d{4}([.,]\d+)?")  # a spreadsheet's count of days
_UNIX = re.compile(r"(1\d{9})(\d{3}|\.\d+)?")  # seconds or milliseconds
_SECOND, _MINUTE, _DAY = timedelta(seconds=1), timedelta(minutes=1), timedelta(days=1)


def latest_moment(local: datetime) -> datetime:
    """A time without a zone, read as in the zone where it comes last (UTC-12)."""
    return local.replace(tzinfo=UTC) + timedelta(hours=12)


def readings_of(stated: str) -> list[datetime]:
    """In order: none for what is no date, and two for the likes of 03/04/2025."""
    try:
        if match := _UNIX.fullmatch(stated):
            return [datetime.fromtimestamp(int(match[1]) + 1, UTC)]
        clock = _CLOCK.search(stated.lower())
        precision = _SECOND if clock and clock[3] else _MINUTE
        return sorted(_end_of(moment, precision) for moment in _moments(stated, clock))
    except (ValueError, OverflowError):
        return []


def _end_of(moment: datetime, precision: timedelta) -> datetime:
    if moment.tzinfo:
        return moment.astimezone(UTC) + precision
    return latest_moment(moment + (_DAY if moment.time() == time() else precision))  # midnight may be a bare date


def _moments(stated: str, clock: re.Match[str] | None) -> set[datetime]:
    if _SERIAL.fullmatch(stated):
        return {datetime.fromisoformat("1899-12-30") + float(stated.replace(",", ".")) * _DAY}
    with suppress(ValueError):
        return {datetime.fromisoformat(stated)}
    date, of_day = stated.lower(), time()
    if clock:
        hour = int(clock[1]) % 12 + 12 * (clock[4] == "p") if clock[4] else int(clock[1])
        date, of_day = date.replace(clock[0], " "), time(hour, int(clock[2]), int(clock[3] or 0))
    numbers = [int(number) for number in re.findall(r"\d+", date)]
    if months := [word[:3] for word in re.findall("[a-z]{3,}", date) if word[:3] in _MONTHS]:
        day, year = numbers[::-1] if numbers and numbers[0] > 31 else numbers
        orders = [(year, _MONTHS.index(months[0]) + 1, day)]
    else:
        a, b, c = numbers
        orders = [(a, b, c)] if a > 31 else [(c, b, a)] if "." in date else [(c, b, a), (c, a, b)]
    moments = set()
    for year, month, day in orders:
        with suppress(ValueError):
            moments.add(datetime.combine(datetime(year + 2000 * (year < 100), month, day, tzinfo=UTC).date(), of_day))
    return moments
