"""Write a table for LaTeX, with the same digits as the page. It needs `booktabs`."""

from collections.abc import Iterable

import pandas as pd

from analysis.report.table_text import as_text

#: These either command TeX, or are missing from its usual fonts.
_ESCAPES = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "×": r"$\times$", "∞": r"$\infty$"}
    | {"≤": r"$\leq$", "µ": r"$\mu$", "–": "--", "[": "{[}", "*": "{*}"}
)


def as_latex(table: pd.DataFrame) -> str:
    text = as_text(table, most_rows=len(table))

    def line(cells: Iterable[str]) -> str:
        return " & ".join(str(cell).translate(_ESCAPES) for cell in cells) + r" \\"

    alignment = "".join("r" if is_numeric else "l" for is_numeric in text.numeric)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", line(text.heads), r"\midrule"]
    return "\n".join([*lines, *map(line, text.rows), r"\bottomrule", r"\end{tabular}", ""])
