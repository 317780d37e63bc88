"""Time, kept as whole milliseconds since 1970 in UTC. A simulation supplies its own clock."""

import time
from functools import lru_cache

from flask import current_app

MINUTE = 60_000


def system_ms() -> int:
    return time.time_ns() // 1_000_000


def now() -> int:
    return current_app.config["CLOCK"]()


def iso(moment: int | None) -> str | None:
    if moment is None:
        return None
    minute, rest = divmod(moment, MINUTE)
    return f"{_iso_minute(minute)}:{rest // 1000:02}.{rest % 1000:03}Z"


@lru_cache(maxsize=1024)
def _iso_minute(minute: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M", time.gmtime(minute * 60))
