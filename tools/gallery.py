"""Run each experiment of docs/gallery.md, and put its figure on that page.

`python tools/gallery.py` makes them all, and the README's. Names, such as `pruning` or
`main_sweep`, choose some.
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from experiments import run

PAGE = Path(__file__).parents[1] / "docs/gallery.md"
#: A block of YAML, and then a figure that has the name that its run gives it.
_EXAMPLE = re.compile(r"```yaml\n(.*?)```\s+!\[[^\]]*\]\(gallery/([^)]+)\)", re.DOTALL)


def examples() -> dict[str, str]:
    """Return each example's YAML, by its figure's file name."""
    return {figure: yaml for yaml, figure in _EXAMPLE.findall(PAGE.read_text(encoding="utf-8"))}


def make(figure: str, into: Path, overrides: Iterable[str] = ()) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "example.yaml")
        file.write_text(examples()[figure], encoding="utf-8")
        folder = run(file, [f"out={scratch}/run", *overrides])
        shutil.copyfile(folder / "figures" / figure, into / figure)


def make_main_sweep(into: Path) -> None:
    """Make the figure of the README's first sweep."""
    readme = (PAGE.parents[1] / "README.md").read_text(encoding="utf-8")
    experiment, *overrides = re.findall(r"^plylab run (.*)", readme, re.MULTILINE)[0].split()
    with tempfile.TemporaryDirectory() as scratch:
        folder = run(experiment, [f"out={scratch}/run", *overrides])
        shutil.copyfile(folder / "figures/matches.score.png", into / "main_sweep.png")


if __name__ == "__main__":
    if "main_sweep" in sys.argv[1:] or not sys.argv[1:]:
        make_main_sweep(PAGE.parent)
    for name in examples():
        if name.partition(".")[0] in sys.argv[1:] or not sys.argv[1:]:
            make(name, PAGE.with_suffix(""))
