"""Files past each stated limit. Run as a program, it tries them all with little memory and processor time."""

import json
import resource
import struct
import zipfile
import zlib
from pathlib import Path

from analysis.imports.release import release_files
from analysis.tables import read_table
from tests.support.studies import write_study
from webapp.studies.file import freeze_file

SPARE_BYTES = 300_000_000
CPU_SECONDS = 60
MB = 10**6
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def written(name, content=b"", size=None):
    """With a size, the rest of the file is a hole that takes no room."""
    with Path(name).open("wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)
        file.truncate(size)
    return Path(name)


def zipped(members, claimed=None):
    """`claimed` gives the unpacked sizes that the zip's directory states."""
    with zipfile.ZipFile("file.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        for name, size in (claimed or {}).items():
            archive.getinfo(name).file_size = size
    return Path("file.zip")


def workbook(rows, *, strings="", prolog="", claimed=None):
    parts = {
        "_rels/.rels": f'<Relationships><Relationship Id="w" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
        "</Relationships>",
        "xl/workbook.xml": f'{prolog}<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">{"&j;" if prolog else ""}<sheets>'
        '<sheet name="S" sheetId="1" r:id="s"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f'<Relationships><Relationship Id="s" Type="{LINKS}/worksheet" '
        'Target="worksheets/s.xml"/></Relationships>',
        "xl/worksheets/s.xml": f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>',
        "xl/sharedStrings.xml": strings or "<sst/>",
    }
    return read_table(zipped(parts, claimed and {"xl/worksheets/s.xml": claimed}))


def study(**changes):
    return freeze_file(write_study(Path("study"), **changes))


def vignette(text, **changes):
    variables = {"long": "x" * 500_000} if "long" in text else {}
    return study(trial={"vignette": text, "variables": variables}, **changes)


def image(content=b"", size=None):
    return study(trial={"image": str(written("a.png", content, size).resolve()), "image_alt": "A"}, catch=None)


def png(side):
    """The start of a square picture."""
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 6, 0, 0, 0), b"IDAT" + zlib.compress(bytes(9999))]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def cases(count):
    return "id,age,team,score,happened\n" + "".join(
        f"{n},{n},{'Red' if n % 3 else 'Blue'},{n % 10},{n % 2}\n" for n in range(count)
    )


def far_cell(address):
    return f'<row>{CELL}</row><row><c r="{address}"><v>1</v></c></row>'


def release(path):
    return release_files(path, ["a.csv"])


def toml(text):
    return freeze_file(written("a.toml", text))


SHARING = '<row><c t="s"><v>0</v></c><c t="s"><v>0</v></c></row>'
LONG_STRING = f"<sst><si><t>{'x' * MB}</t></si></sst>"
CELL = "<c><v>1</v></c>"
ENTITIES = "".join(f'<!ENTITY {b} "{f"&{a};" * 10}">' for a, b in zip("abcdefghi", "bcdefghij", strict=True))
ESCAPES = "{{ " + "[" * 40 + "'\\\\'" + "] ~ ''" * 40 + " }}"
# Each attempt, with words from its refusal.
TABLES = {
    "large table": ("over 500 MB", lambda: read_table(written("a.csv", size=501 * MB))),
    "wide table": ("16,384 columns", lambda: read_table(written("a.csv", "a," * MB + "\n1"))),
    "one wide row": ("only 26,001 cells", lambda: read_table(written("a.csv", "a,b\n" * 5000 + "," * 16_000 + "x"))),
    "large workbook": ("over 500 MB when unpacked", lambda: workbook("", claimed=501 * MB)),
    "workbook that understates its size": ("not a readable", lambda: workbook(" " * MB, claimed=100)),
    "farthest cell": ("100,000,000 cells", lambda: workbook(far_cell("XFD1048576"))),
    "far cell": ("only 2 cells", lambda: workbook(far_cell("CA1048576"))),
    "no addresses": ("not a readable", lambda: workbook(f"<row>{CELL * 16_000}</row>" + f"<row>{CELL}</row>" * 9000)),
    "many strings claimed": ("is empty", lambda: workbook("", strings='<sst uniqueCount="4000000000"/>')),
    "one text many times": ("when unpacked", lambda: workbook(SHARING * 5000, strings=LONG_STRING)),
    "entities": ("is empty", lambda: workbook("", prolog=f'<!DOCTYPE w [<!ENTITY a "{"x" * 99}">{ENTITIES}]>')),
}
ARCHIVES = {
    "large zip": ("over 200 MB", lambda: release(written("a.zip", size=201 * MB))),
    "large member": ("over 50 MB", lambda: release(zipped({"a.csv": ""}, {"a.csv": 10**12}))),
    "member that understates its size": ("CRC", lambda: release(zipped({"a.csv": bytes(MB)}, {"a.csv": 9}))),
    "many members": ("over 20,000 files", lambda: release(zipped(dict.fromkeys(map(str, range(20_001)), "")))),
}
STUDY_FILES = {
    "large image": ("5 MB", lambda: image(size=6 * MB)),
    "many pixels": ("40 megapixels", lambda: image(png(13_000))),
    "very many pixels": ("40 megapixels", lambda: image(png(100_000))),
    "large study file": ("1 MB", lambda: toml("#" * 2 * MB)),
    "nested lists": ("too deeply", lambda: toml("a = " + "[" * 100_000)),
    "nested tables": ("too deeply", lambda: toml("a = " + ("{" + "a." * 40 + "a = ") * 40 + "1" + "}" * 40)),
    "long key": ("too deeply", lambda: toml("a." * 100_000 + "a = 1")),
    "long number": ("too many digits", lambda: toml("minutes = " + "9" * 100_000)),
    "long hexadecimal number": ("too many digits", lambda: toml("minutes = 0x" + "f" * 100_000)),
    "zero byte": ("u0000", lambda: study(cases={"table": "a\0b"})),
    "huge amount": ("equal to 1000", lambda: study(pay={"base": "1e999999999"})),
    "many keys": ("1,000 keys", lambda: study(trial={f"key{n}": 1 for n in range(2000)})),
    "many conditions": ("limit is 50", lambda: study(conditions={f"c{n}": {} for n in range(900)})),
    "many cases": ("limit of 20,000", lambda: study(table=cases(20_004))),
    "long text": ("50000 characters", lambda: study(consent="x" * 50_001)),
}
TEMPLATES = {
    "nested brackets": ("too deeply", lambda: vignette("{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}")),
    "nested conditions": ("too deeply", lambda: vignette("{% if age %}" * 150 + "{% endif %}" * 150)),
    "escapes that double": ("too deeply", lambda: vignette(ESCAPES)),
    "loop": ("are allowed", lambda: vignette("{% for a in long %}{% for b in long %}{% endfor %}{% endfor %}")),
    "power": ("are allowed", lambda: vignette("{{ 9 ** (9 ** 9) }}")),
    "long product": ("digits", lambda: vignette("{{ " + "*".join(["0x" + "f" * 3000] * 16) + " }}")),
    "long literal": ("too many digits", lambda: vignette("{{ " + "9" * 9000 + " }}")),
    "repetition": ("needs numbers", lambda: vignette("{{ 'x' * 9999999999 }}")),
    "padding": ("needs numbers", lambda: vignette("{{ '%9999999999d' % age }}")),
    "padding by a test": ("cannot be filled in", lambda: vignette("{{ '%9999999999d' is odd }}")),
    "infinity": ("cannot be filled in", lambda: vignette("{{ age | round(1e999) }}")),
    "lone surrogate": ("cannot be filled in", lambda: vignette("{{ '\\ud800' }}")),
    "long output": ("50,000 characters", lambda: vignette("{{ long }}")),
    "long joined output": ("50,000 characters", lambda: vignette("{{ " + "~".join(["long"] * 2000) + " }}")),
    "long output in all": ("characters in all", lambda: vignette("x" * 49_000, table=cases(4000))),
}
ATTEMPTS = TABLES | ARCHIVES | STUDY_FILES | TEMPLATES


def main():
    mapped = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (mapped + SPARE_BYTES,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
    for name, (_, attempt) in ATTEMPTS.items():
        try:
            attempt()
            outcome = "Accepted"
        except Exception as error:
            outcome = f"{type(error).__name__}: {error}"
        print(json.dumps([name, outcome]), flush=True)


if __name__ == "__main__":
    main()
