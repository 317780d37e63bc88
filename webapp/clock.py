"""Time, kept as whole milliseconds since 1970 in UTC. A simulation supplies its own clock."""

import time
from functools import lru_cache

from flask import current_app

MINUTE = 60_000
_SECONDS = [f":{second:02}" for second in range(60)]  # an export writes a time in every row
_MILLISECONDS = [f".{millisecond:03}Z" for millisecond in range(1000)]


def system_ms() -> int:
    return time.time_ns() // 1_000_000


def now() -> int:
    return current_app.config["CLOCK"]()


def iso(moment: int | None) -> str | None:
    if moment is None:
        return None
    return _iso_minute(moment // MINUTE) + _SECONDS[moment // 1000 % 60] + _MILLISECONDS[moment % 1000]


@lru_cache(maxsize=1024)
def _iso_minute(minute: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M", time.gmtime(minute * 60))
