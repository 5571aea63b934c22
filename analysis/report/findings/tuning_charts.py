"""The figures of a tuning."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.figures.charts import Chart, points_of
from analysis.findings.tuning import TuningResults, finalist_name
from analysis.runs.factors import is_scale, title, value_label
from analysis.wording import factor_of

_SMOOTHING = 10  # candidates


def tuning_charts(tuning: TuningResults) -> Iterator[Chart]:
    """Draw the later stages, the candidates in order, and their scores against each key."""
    name, candidates = tuning.study.name, tuning.candidates
    if len(tuning.playoff):
        yield _validation_chart(tuning)
    each = pd.DataFrame({"x": candidates["candidate"], "y": candidates["score"]})
    means = each["y"].rolling(_SMOOTHING, center=True).mean()
    trend = each.assign(y=means, series=f"mean of {_SMOOTHING}")
    yield Chart(
        f"{name}.progress",
        f"Each candidate's score on the shared openings, in the order drawn, "
        f"and the mean of {_SMOOTHING} in a row.",
        pd.concat([each.assign(series="candidate"), trend], ignore_index=True),
        x_title="candidate",
        y_title="score",
        references=(0.5,),
        is_scattered=True,
    )
    logarithmic = list(map(factor_of, tuning.plan.logarithmic))
    for factor in tuning.factors:
        used = candidates.dropna(subset=factor) if "_params_" in factor else candidates
        x = used[factor] if is_scale(used[factor]) else used[factor].astype(object).map(value_label)
        is_marked = len(tuning.validation) and is_scale(used[factor])
        mark = float(tuning.validation[factor].astype(float).iat[0]) if is_marked else math.nan
        yield Chart(
            f"{name}.{factor}",
            f"Each candidate's score against its {title(factor)}. The others vary too."
            + ("" if math.isnan(mark) else " The line marks the winner's."),
            pd.DataFrame({"x": x, "y": used["score"]}),
            x_title=title(factor),
            y_title="score",
            log_x=factor in logarithmic,
            references=(0.5,),
            x_reference=None if math.isnan(mark) else mark,
            is_scattered=True,
        )


def _validation_chart(tuning: TuningResults) -> Chart:
    luckiest = tuning.candidates.nlargest(1, "score")
    stages = pd.concat(
        [luckiest, tuning.playoff.sort_values("candidate"), tuning.validation], ignore_index=True
    )
    stages = stages.assign(series=stages["stage"], who=stages["candidate"].map(finalist_name))
    return Chart(
        f"{tuning.study.name}.validation",
        "Elo over the opponent, with 95% intervals: the best score in tuning, and the "
        "finalists' in each later stage. Only a validation is unbiased.",
        points_of(stages, "who", "elo"),
        x_title="finalist",
        y_title="Elo",
        series_title="stage",
        references=(0,),
    )
