"""What each built-in claim says, and the rule by which it is judged."""

from typing import NamedTuple

from analysis.claims.cost import (
    deepening_cost,
    depth_from_time,
    exponential_growth,
    last_level,
    pruning_bounds,
)
from analysis.claims.rising_scores import LEAST_DEEPER
from analysis.claims.rules import NO_EFFECT, NO_SAVING, SAMPLES_TO_FAIL
from analysis.claims.selections import ASYMPTOTIC_SIZE


class ClaimText(NamedTuple):
    title: str  # of its section
    label: str  # beside its verdict in the terminal
    statement: str
    prediction: str
    rule: str


#: This ends the rule of whatever is judged by an interval.
CAUTION = (
    " To fail, an interval is first widened for the number of tests (Bonferroni), and doubled if "
    f"it has under {SAMPLES_TO_FAIL} samples."
)
_RISING_SCORE = (
    "Each series gives a least-squares slope of the score against a fixed opponent. Holds "
    "if the 95% interval of the slope is above zero in every series. Fails if in one "
    f"it is below zero, or within ±{NO_EFFECT} over its whole range. A series whose "
    "limit never ends a search is left out, and so is one in which another limit lets the "
    f"mean depth rise by less than {LEAST_DEEPER} plies. Where the opponent's limit moves with "
    "the agent's, the side with the higher limit must score over a half, on average."
)

TEXTS = {
    "tree_size": ClaimText(
        title="The size of the tree",
        label="Minimax visits every node",
        statement=("Minimax visits every node of the tree."),
        prediction=("nodes = S(d) = (b^(d+1) − 1)/(b − 1)"),
        rule=(
            "Each pass that minimax completes counts: in a search, or the last one for "
            "a move in a game. Holds if every pass visits exactly S(d) nodes. "
            "Fails if any does not."
        ),
    ),
    "exponential_growth": ClaimText(
        title="Exponential growth",
        label="Nodes grow as b^d",
        statement=("Minimax's nodes grow exponentially with depth."),
        prediction=("nodes ∝ b^d, where b is the branching factor"),
        rule=(
            "The base is fitted to log nodes against depth, over the deeper half of the depths "
            "and at least four. A tree counts if its lower terms have died out by then. Holds if "
            f"every base is within {exponential_growth.TOLERANCE:.0%} of b; fails if the 95% "
            "interval of one is wholly outside that. A real game has no one b, so there the "
            "question is whether growth is exponential. It holds if, over "
            f"{exponential_growth.DEPTHS_FOR_A_FIT} depths or more and a "
            f"{exponential_growth.LEAST_GROWTH}-fold rise, the nodes at every depth are within "
            f"{exponential_growth.MISFIT:.0%} of the best straight line. It fails if the 95% "
            "interval at one depth is beyond that. The legal moves are the mean in the positions "
            "that were expanded."
        ),
    ),
    "last_level": ClaimText(
        title="The last level",
        label="Most nodes are leaves",
        statement=("Most of the nodes that minimax visits are on the last level."),
        prediction=(
            "share on the last level → (b − 1)/b on uniform trees, and over ½ on real games"
        ),
        rule=(
            f"On uniform trees of about {ASYMPTOTIC_SIZE:,} nodes or more, holds if at the "
            f"greatest depth of each b the share is within {last_level.TOLERANCE:.0%} of (b − "
            "1)/b, which is only a half at b = 2. That formula needs every line to go on, so a "
            "real game tests the word most: it holds if the share at the greatest depth is over "
            "a half, and fails if it is under."
        ),
    ),
    "deepening_cost": ClaimText(
        title="What iterative deepening costs",
        label="Deepening costs b/(b − 1)",
        statement=("Iterative deepening costs the same order as one search to its last depth."),
        prediction=("nodes = S(1) + … + S(d), and nodes / S(d) → b/(b − 1)"),
        rule=(
            "In nodes, holds if every search has exactly that total, visits ply k (d − k + 1) "
            "times, and at the greatest depth of each b, if that is deep enough, the ratio to "
            f"its last pass is within {deepening_cost.NODE_TOLERANCE:.0%} of b/(b − 1). In time, "
            f"the same ratio must be within {deepening_cost.TIME_TOLERANCE:.0%}, where the last "
            f"pass has {deepening_cost.MIN_TIMED_NODES:,} nodes or more; it fails if its 95% "
            "interval is wholly outside that."
        ),
    ),
    "depth_from_time": ClaimText(
        title="Depth from time",
        label="Rate and time give the depth",
        statement=("A search's node rate and its time limit say how deep it gets."),
        prediction=("d < log(rate × T) / log b"),
        rule=(
            "Each b has its rate from separate fixed-depth searches. The predicted depth is the "
            "greatest d for which S(1) + … + S(d) ≤ rate × T. Holds if in every cell the median "
            "depth completed is within one ply of that, and fails otherwise. Limits under "
            f"{depth_from_time.LONG_MS:g} ms are judged apart, since the theory has no term for "
            "the microseconds that each depth takes to start."
        ),
    ),
    "pruning_exact": ClaimText(
        title="Pruning is exact",
        label="Pruning keeps the value",
        statement=("Pruning never changes the value."),
        prediction=("alpha-beta's value = minimax's value"),
        rule=(
            "Each search by alpha-beta, Star1, Star2, PVS or MTD(f) is paired with a minimax "
            "search of the same position, depth and evaluator. Holds if every pair has the same "
            "value. Fails if any does not. In chess, searches with a table are left out, since it "
            "may miss a draw."
        ),
    ),
    "pruning_bounds": ClaimText(
        title="How much pruning saves",
        label="Pruning meets its bounds",
        statement=("The order of moves decides how much alpha-beta prunes."),
        prediction=("b^(⌈d/2⌉) + b^(⌊d/2⌋) − 1 ≤ leaves ≤ b^d"),
        rule=(
            "Holds if every search is within the bounds, on the lower one in best order and on "
            "the upper one in worst order. In random order, holds if the exact expectation lies "
            f"in every cell's simultaneous (Bonferroni, {pruning_bounds.CONFIDENCE:.0%}) "
            f"interval; a cell needs {pruning_bounds.MIN_TREES} trees, none of them cut short."
        ),
    ),
    "move_ordering": ClaimText(
        title="Move ordering",
        label="Ordering saves nodes",
        statement=("Trying the likeliest moves first makes pruning cheaper."),
        prediction=("nodes with ordering < nodes without"),
        rule=(
            "Every rung searches the same positions, to the greatest depth run. A ratio is the "
            "geometric mean of a rung's nodes over plain alpha-beta's. Holds if its 95% interval "
            "is below 1 for every rung that adds ordering alone; fails if for one it is above 1, "
            f"or within {NO_SAVING:.0%} of it. A rung that cannot act is named and left out, and "
            "any with a table or another algorithm is only shown. Minimax prunes nothing, so its "
            "counts must be equal in any order."
        ),
    ),
    "deepening_with_pruning": ClaimText(
        title="Deepening with pruning",
        label="Deepening can save nodes",
        statement=(
            "With move ordering, deepening can cost less than one search to its last depth."
        ),
        prediction=("nodes of depths 1 to d < nodes of depth d alone"),
        rule=(
            "Each position is searched with and without deepening, under the same ordering and "
            "table, and is left out if either search ends in a proof. A ratio is the geometric "
            "mean over positions. Holds if, at the greatest depth, some setting's simultaneous "
            "(Bonferroni, 95%) interval is below 1. It fails for a game if every one there is "
            f"above 1, or within {NO_SAVING:.0%} of it; the claim itself, which says only that "
            "deepening can pay, is then inconclusive."
        ),
    ),
    "perfect_play_draws": ClaimText(
        title="Perfect play",
        label="Perfect play draws",
        statement=("Two players who search tic-tac-toe to its end always draw."),
        prediction=("every game is drawn, and none is lost to a random player"),
        rule=(
            "The games start from the empty board. Holds if every game between two players with "
            "no limit is drawn, and fails if one is not. Against a random player, fails if one is "
            "lost."
        ),
    ),
    "limits_cause_mistakes": ClaimText(
        title="Limits and mistakes",
        label="Limits cause mistakes",
        statement=("Under a limit, a player starts to make mistakes."),
        prediction=("no mistakes with no limit, and more under a tight one"),
        rule=(
            "A mistake is a move that worsens the solved outcome. For each kind of limit, the "
            "tightest and the loosest (or none) are compared on the same positions. Holds if the "
            "95% interval of the extra mistakes is above zero for every kind. Fails if for one it "
            f"is below zero or within ±{NO_EFFECT}, or if a search with no limit makes a mistake."
        ),
    ),
    "depth_wins": ClaimText(
        title="What depth buys",
        label="Deeper search wins more",
        statement="Deeper search wins more.",
        prediction="the score rises with the depth",
        rule=_RISING_SCORE,
    ),
    "time_wins": ClaimText(
        title="What time buys",
        label="More time wins more",
        statement="More time wins more.",
        prediction="the score rises with the time limit",
        rule=_RISING_SCORE,
    ),
    "time_beats_fixed_depth": ClaimText(
        title="Time against a fixed depth",
        label="Time beats a fixed depth",
        statement=(
            "A time limit beats a depth that is fixed for the whole game, since it searches deeper "
            "when there are fewer moves."
        ),
        prediction=("score > ½ at equal cost a game"),
        rule=(
            "The agent's limit is varied against one opponent, and each side's cost is measured "
            "over the same games. The score at equal cost is interpolated, in the logarithm of "
            "the cost, between the two matches either side of it. Holds if its 95% interval is "
            f"above a half; fails if it is below, or within ±{NO_EFFECT}. A node limit is judged "
            "in nodes. A game clock, which varies with the stage of the game, is judged against "
            "the same time for every move."
        ),
    ),
    "evaluator_accuracy": ClaimText(
        title="An evaluator's accuracy",
        label="Accurate evaluators win more",
        statement=("At equal depth, a more accurate evaluator wins more."),
        prediction=("the score rises with the evaluator's accuracy"),
        rule=(
            "Accuracy is how often the move that the evaluator likes best keeps the solved "
            "outcome, in all the positions. Each evaluator then meets one opponent at "
            "equal depth, and the scores are fitted against those accuracies, "
            "taken as exact. Holds if the 95% interval of the slope is above zero; fails if "
            f"it is below, or within ±{NO_EFFECT} over all the accuracies. Inconclusive if the "
            "intervals of the best and worst accuracy overlap."
        ),
    ),
    "evaluator_speed": ClaimText(
        title="An evaluator's cost",
        label="No evaluator is worth a ply",
        statement=("An evaluator that costs more than one further ply is not worth it."),
        prediction=("at equal time, score < ½ once an evaluator loses a ply"),
        rule=(
            "An evaluator of rising cost meets a cheap one at equal time. Its price is the mean "
            "depth that it loses. Its score at a price of one ply is interpolated between the two "
            "matches either side. Holds if the 95% interval of that is below a half against every "
            f"opponent. Fails if against one it is above, or within ±{NO_EFFECT}."
        ),
    ),
    "quiescence": ClaimText(
        title="Unsettled positions",
        label="Unsettled moves are riskier",
        statement=("A best move that keeps changing with depth calls for deeper search."),
        prediction=("mistakes when the last depth changed the move > mistakes when it did not"),
        rule=(
            "A position is unsettled if the last depth changed the best move. Searches that end "
            "in a proof are left out. Holds if, in every game, the 95% interval of the extra "
            "mistakes in unsettled positions is above zero; fails if in one it is below, or within "
            f"±{NO_EFFECT}. Each remedy then meets the same agent without it, and is judged in the "
            "same way by its score or by its nodes. Those matches are not at equal cost: the "
            "figure shows what each costs."
        ),
    ),
    "pathology": ClaimText(
        title="When deeper is worse",
        label="Deeper always decides better",
        statement=("Deeper search always decides better."),
        prediction=("the mistake rate falls with each ply"),
        rule=(
            "A mistake worsens the solved outcome, and its rate is of all the positions. "
            "The rates give a "
            "least-squares slope across the depths that stop short of the game's end. Holds if the "
            "95% interval of the slope is below zero; fails if it is above zero, or within "
            f"±{NO_EFFECT} over all the depths. In pgame the leaves are independent; in "
            "incremental, neighbours share most of their value."
        ),
    ),
    "rescaling": ClaimText(
        title="An evaluator's scale matters only with dice",
        label="Scale matters only with dice",
        statement=(
            "Rescaling an evaluator without changing its order never changes minimax's move, and "
            "does change it under chance."
        ),
        prediction="no move changes without dice, and some do with dice",
        rule=(
            "Each search of a uniform tree is paired with one that scores the cube of each value. "
            "Fails if one move changes where nothing is averaged. Holds if none does, and at least "
            "one changes where something is."
        ),
    ),
}
