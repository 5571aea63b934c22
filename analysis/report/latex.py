"""Write a table for LaTeX, with the same digits as the page.

It needs `booktabs`, and with `graphicx` it shrinks to the width of the text.
"""

import unicodedata
from collections.abc import Iterable

import pandas as pd

from analysis.report.table_text import as_text

#: These either command TeX, or are missing from its usual fonts.
_ESCAPES = (
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "×": r"$\times$", "∞": r"$\infty$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "µ": r"$\mu$", "→": r"$\to$", "…": r"\dots{}"}
    | {"–": "--", "[": "{[}", "*": "{*}", "“": "``", "”": "''", "½": "1/2"}
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"}
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_ROWS_A_PAGE = 32
#: Inside a float of the user's own, a table leaves the caption to them.
_BEGIN = (
    r"\ifcsname @captype\endcsname\def\plylabend{}\else"
    r"\def\plylabend{\end{table}%s}\begin{table}[htbp]\centering\caption[]{%s}\fi"
)
_END = (
    r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi"
    r"\usebox0\plylabend"
)


def escaped(text: str) -> str:
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def _letter(letter: str) -> str:
    if letter in _ESCAPES or letter.isascii():
        return _ESCAPES.get(letter, letter if letter.isprintable() else " ")
    base, *accents = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    # pdfTeX has no such letter, and gives its number. XeTeX and LuaTeX take it as it is.
    return rf"{{\ifdefined\Umathcode\char{ord(letter)} \else[U+{ord(letter):04X}]\fi}}"


def as_latex(table: pd.DataFrame, caption: str) -> str:
    """A table that is longer than a page goes on in further ones."""
    text, blocks = as_text(table, most_rows=len(table)), []

    def line(cells: Iterable[str]) -> str:
        return " & ".join(escaped(str(cell)) for cell in cells) + r" \\"

    alignment = "".join("r" if is_numeric else "l" for is_numeric in text.numeric)
    for first in range(0, len(text.rows), _ROWS_A_PAGE):
        after = r"\clearpage" if len(text.rows) > _ROWS_A_PAGE else ""
        blocks += [
            _BEGIN % (after, escaped(caption + " (Continued.)" * bool(first))),
            rf"\sbox0{{\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", line(text.heads), r"\midrule"),
            *map(line, text.rows[first : first + _ROWS_A_PAGE]),
            *(r"\bottomrule", r"\end{tabular}}%", _END, ""),
        ]
    return "\n".join(blocks)
