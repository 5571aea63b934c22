"""A checked claim, and the rules that give verdicts."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure

from analysis.figures.charts import Chart, readable
from analysis.figures.drawing import draw
from analysis.notebook_html import notebook_html
from analysis.stats.intervals import Interval, interval_text, simultaneous
from analysis.wording import left_out_note, listed, plural

HOLDS, FAILS, INCONCLUSIVE = "holds", "fails", "inconclusive"
#: A share of the nodes too small to matter.
NO_SAVING = 0.01
SAMPLES_TO_FAIL = 20
_NOT_RUN = "not run"


@dataclasses.dataclass(frozen=True)
class Part:
    """The claim in one setting."""

    scope: str
    verdict: str
    measurement: str
    samples: int

    @property
    def has_run(self) -> bool:
        return not self.measurement.startswith(_NOT_RUN)


@dataclasses.dataclass(frozen=True)
class Claim:
    """A claim or a hypothesis, with its verdict: `holds`, `fails` or `inconclusive`.

    `parts` has the verdict and the measurement in each setting, `table` the numbers behind them,
    and `figures()` the figures.
    """

    id: str
    statement: str
    prediction: str
    rule: str
    parts: list[Part]  # the setting that the theory is about comes first
    table: pd.DataFrame
    charts: list[Chart]
    #: These count the trials that it had to leave out.
    left_out_counts: Mapping[str, int] = dataclasses.field(default_factory=dict)
    findings: Sequence[str] = ()  # what else the rows show, in sentences made from them
    more_tables: Mapping[str, pd.DataFrame] = dataclasses.field(default_factory=dict)
    #: If the claim holds, a report opens with this plain sentence on what was measured.
    summary: str = ""
    #: If it is inconclusive, this squares that with a finding that seems to say more.
    why_inconclusive: str = ""
    #: The terminal gives this after the statement, if the first part's own text is too long.
    gist: str = ""
    #: For a user's hypothesis: was it stated before its study had any rows?
    stated_before_rows: bool | None = None

    def __post_init__(self) -> None:
        charts = [
            dataclasses.replace(chart, caption=chart.caption + self.left_out)
            for chart in self.charts
        ]
        object.__setattr__(self, "charts", charts)

    @property
    def cut_short(self) -> int:
        return self.left_out_counts.get("cut_short", 0)

    @property
    def failed(self) -> int:
        return self.left_out_counts.get("failed", 0)

    @property
    def left_out(self) -> str:
        return left_out_note(self.cut_short, self.failed)

    @property
    def verdict(self) -> str:
        return self.parts[0].verdict

    @property
    def exceptions(self) -> list[str]:
        """Name the other settings in which the claim fails, though it does not in its own."""
        if self.verdict == FAILS:
            return []
        return [part.scope for part in self.parts[1:] if part.verdict == FAILS]

    @property
    def verdict_text(self) -> str:
        """Return the verdict with its exceptions, as in `holds on uniform trees; not on mnk`."""
        if not (exceptions := self.exceptions):
            return self.verdict
        contrast = "not" if self.verdict == HOLDS else FAILS
        own, others = (
            text if text.startswith("with") else f"on {text}"
            for text in (self.parts[0].scope, listed(exceptions))
        )
        return f"{self.verdict} {own}; {contrast} {others}"

    @property
    def evidence(self) -> str:
        """Say in one sentence what decided the verdict."""
        first = self.parts[0]
        where = "" if first.scope.startswith("every ") else f"On {first.scope}, "
        where = where.replace("On with", "With")
        text = self.gist or (where + first.measurement)
        return f"{text[0].upper()}{text[1:]}.{self.left_out}"

    def figures(self) -> list[Figure]:
        return [draw(readable(chart)) for chart in self.charts if not chart.points.empty]

    def _repr_html_(self) -> str:
        heading = f"{self.id}: {self.verdict_text}. {self.statement}{self.left_out}"
        parts = pd.DataFrame(map(dataclasses.asdict, self.parts))
        return notebook_html(heading, parts, self.figures())

    def __repr__(self) -> str:
        return "\n".join(
            [f"{self.id}: {self.verdict}" + (f".{self.left_out}" if self.left_out else "")]
            + [f"  {part.verdict}, {part.scope}: {part.measurement}" for part in self.parts]
        )


def identity(scope: str, equal: Iterable[bool], what: str) -> Part:
    """Judge an identity, which holds if every row is equal."""
    rows = [bool(row) for row in equal]
    verdict = INCONCLUSIVE if not rows else HOLDS if all(rows) else FAILS
    measurement = f"{sum(rows):,} of {len(rows):,} {what}" if rows else "no trial completed"
    return Part(scope, verdict, measurement, len(rows))


def within(ratio: Interval, tolerance: float) -> str:
    """Judge a measurement over its prediction. It fails only if the whole interval is outside."""
    if ratio.at_worst.low > 1 + tolerance or ratio.at_worst.high < 1 - tolerance:
        return FAILS
    return HOLDS if abs(ratio.estimate - 1) <= tolerance and not ratio.has_voids else INCONCLUSIVE


def rises(effect: Interval, margin: float, among: int = 1) -> str:
    """Judge an effect that should be positive. It fails if it is negative, or within `margin` of 0.

    If any one of `among` such tests can fail a claim, each must do so with a wider interval, so
    that a true claim fails no more often than under one test (Bonferroni).
    """
    if effect.at_worst.low > 0:
        return HOLDS
    _, low, high, *_ = simultaneous(effect.at_worst, among)
    return FAILS if high < 0 or -margin < low <= high < margin else INCONCLUSIVE


def above(estimate: Interval, level: float, margin: float, among: int = 1) -> str:
    return rises(estimate.shifted(-level), margin, among)


def below(estimate: Interval, level: float, margin: float, among: int = 1) -> str:
    return rises(estimate.shifted(-level).negated(), margin, among)


def needing_samples(part: Part) -> Part:
    """Keep a part from failing on Student's interval for a few skewed or equal samples."""
    if part.verdict != FAILS or part.samples >= SAMPLES_TO_FAIL:
        return part
    reason = f"{part.measurement}; it takes {SAMPLES_TO_FAIL} samples to contradict the claim"
    return dataclasses.replace(part, verdict=INCONCLUSIVE, measurement=reason)


def not_run(scope: str, needed: str) -> Part:
    """Stand in for the part that a claim is about, so that no other part gives its verdict."""
    return Part(scope, INCONCLUSIVE, f"{_NOT_RUN}; it needs {needed}", 0)


def overall(scope: str, parts: list[Part]) -> list[Part]:
    """Put a part that needs all the others to hold before them, for a claim with no ideal setting.

    It shows the measurement of the first part that decides it.
    """
    if len(parts) == 1:
        return parts
    verdict = all_of(part.verdict for part in parts)
    deciding = next(part for part in parts if part.verdict == verdict)
    holding = sum(part.verdict == HOLDS for part in parts)
    all_of_them = plural(len(parts), scope.removeprefix("every "))
    count = {
        HOLDS: f"true in all {all_of_them}, such as".replace("all 2 ", "both "),
        FAILS: f"clear in {holding} of {all_of_them}, and false for",
        INCONCLUSIVE: f"clear in {holding} of {all_of_them}, and not for",
    }[verdict]
    measurement = f"{count} {deciding.scope}: {deciding.measurement}"
    return [Part(scope, verdict, measurement, sum(part.samples for part in parts)), *parts]


def all_of(verdicts: Iterable[str]) -> str:
    seen = set(verdicts)
    return FAILS if FAILS in seen else HOLDS if seen == {HOLDS} else INCONCLUSIVE


def spoken(interval: Interval, style: str) -> str:
    """Write an estimate with its interval, as in `+41 (95%: +30 to +52)`."""
    return interval_text(interval, lambda value: format(value, style), "95%: ")
