"""What an export says of how its study was run. An imported study, or an older export, says nothing."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from analysis.errors import InputError

PROTOCOL_FILE = "materials/protocol.json"


@dataclass(frozen=True, kw_only=True)
class Protocol:
    hashes: list[str] = field(default_factory=list)  # of each version that people joined, from the first
    procedure: str = ""
    pay: str = ""


def read_protocol(folder: Path) -> Protocol:
    path = folder / PROTOCOL_FILE
    if not path.is_file():
        return Protocol()
    try:
        return TypeAdapter(Protocol).validate_json(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError, ValidationError) as error:
        raise InputError(f"Could not read {path}. Use the file as it was exported, or export again.") from error
