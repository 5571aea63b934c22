"""`plylab init` copies a small working project, and never over a file that is there."""

import shlex
from pathlib import Path

from experiments.config.composing.folders import CONF
from search import InputError
from search.validation import user_path

_TEMPLATE = CONF / "starter"


def write_project(folder: Path) -> list[str]:
    """Write the project, and return the lines that say what was written and how to run it."""
    folder = user_path(folder)
    sources = sorted([*_TEMPLATE.glob("*/*.yaml"), *_TEMPLATE.glob("*.py")])
    targets = {folder / source.relative_to(_TEMPLATE): source for source in sources}
    if taken := [target for target in targets if target.exists() or target.is_symlink()]:
        raise InputError(f"{taken[0]} exists, so nothing was written; choose another folder")
    for target, source in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(source.read_bytes())
    command = shlex.join(["plylab", "run", "--config-dir", str(folder), "experiment=mine"])
    return [*(f"wrote {target}" for target in targets), "", "To run it:", f"  {command}"]
