"""Check that the core's dependencies install from wheels alone on each system, so that nobody needs a compiler."""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]


def linux(machine: str) -> list[str]:
    """pip takes these tags literally, so name every glibc up to Debian 12's."""
    return [f"manylinux2014_{machine}", *(f"manylinux_2_{minor}_{machine}" for minor in range(17, 37))]


SYSTEMS = {
    "Linux on x86": ("linux", linux("x86_64")),
    "Linux on Arm": ("linux", linux("aarch64")),
    "macOS on x86": ("darwin", ["macosx_14_0_x86_64"]),
    "macOS on Arm": ("darwin", ["macosx_14_0_arm64"]),
    "Windows on x86": ("win32", ["win_amd64"]),
}


def requirements(platform: str) -> list[str]:
    """pip would judge the markers by this machine, so they are judged here."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = []
    for requirement in map(Requirement, project["dependencies"]):
        if requirement.marker is None or requirement.marker.evaluate({"sys_platform": platform}):
            requirement.marker = None
            needed.append(str(requirement))
    return needed


def main() -> None:
    for system, (platform, tags) in SYSTEMS.items():
        with tempfile.TemporaryDirectory() as target:
            options = ["--quiet", "--dry-run", "--only-binary=:all:", "--target", target]
            options += [f"--platform={tag}" for tag in tags]
            subprocess.run([sys.executable, "-m", "pip", "install", *options, *requirements(platform)], check=True)
        print(f"{system} needs no compiler")


if __name__ == "__main__":
    main()
