"""The gallery's published designs, with fewer cases for each person."""

import tomllib

import tomli_w

from webapp.studies.gallery import examples, find_example

DESIGNS = [example.name for example in examples() if "[hypotheses." in example.text()]


def reduced(name, size=12):
    """The study's keys. A person gets `size` cases, and half as many in each phase."""
    keys = tomllib.loads(find_example(name).text())
    design = keys.setdefault("design", {})
    for phase in keys.get("phases", {}).values():
        phase["cases"] = size // 2
    if "block_size" in design:
        design |= {"block_size": size, "sample": 24}
    else:
        design["sample"] = 24 if "phases" in keys else size
    return keys


def write_example(folder, name, keys):
    """A study file with these keys, beside the example's own files."""
    for path, content in find_example(name).files().items():
        (folder / path).parent.mkdir(exist_ok=True)
        (folder / path).write_bytes(content)
    file = folder / f"{keys['name']}.toml"
    file.write_text(tomli_w.dumps(keys), encoding="utf-8")
    return file
