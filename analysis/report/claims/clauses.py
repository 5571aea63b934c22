"""The words for each kind of fact that a claim or a hypothesis finds."""

_ANY = {
    "not_run": "not run; it needs {needs}",
    "no_trial": "no trial completed",
    "overall_holds": "true in {checks:,} of {checks:#{noun}}, such as {scope}: ",
    "overall_fails": "true in {holding:,} of {checks:#{noun}}, and false for {scope}: ",
    "overall_inconclusive": "clear in {holding:,} of {checks:#{noun}}, and not for {scope}: ",
    "base": "{base:×.2f} a step, from {span}",
    "steps": "no one base fits from {span}, where the steps are {steps:×.2f}",
    "factor_a_step": "{measure:measure} {factor:×short} a {step}, over {samples:#sample} a cell",
    "change_a_step": "{measure:measure} {slope:+z.3g} a {step}, over {samples:#sample} a cell",
    "elo_a_step": "score {slope:+z.3f}, Elo {elo:+z.0f} a {step}, over {samples:#pair} a cell",
    "levels_off": (
        "{series}: it levels off from {axis:key}={level:label}, with {before:+.0f} Elo a {step} up "
        "to there and {after:+z.0f} after"
    ),
}
_OF_HYPOTHESES = {
    "no_value": "no trial completed, or the guard stopped a search in every cell",
    "too_few_cells": "too few of its cells have completed trials, and differ in nothing else",
    "does_not_fit": "{fault}",
    "lost_cells": (
        "but void trials left {cells:#cell} with no value, which could overturn it; leave such "
        "cells out by `where`"
    ),
    "linked": "{axis:key} changes together with {linked:key}",
    "equal_trials": "{equal:,} of {total:,} trials equal the formula",
    "first_unequal": "the first that does not has {value:,.10g} for {predicted:,.10g}, at {cell}",
    "undefined": (
        "the formula has no value in {trials:#trial}, as with an unset column, a division by zero "
        "or a huge number"
    ),
    "near": "{mean:,.5g} against {predicted:,.5g}",
    "stated_base": "the stated base is {predicted:.4g}",
    "no_stated_base": "the stated base is not one positive number along this series",
    "mean": "{measure:measure} {value:short}, over {samples:#sample}",
    "ratio": "a ratio of {value:short}, over {samples:#sample}",
    "no_ratio": "the ratio has no value",
}
_OF_COST = {
    "full_trees": "1 + b + … + b^d in {equal:,} of {total:,} passes",
    "bases": "{bases:×.2f} a ply, at b = {b:g}",
    "too_shallow": "it takes greater depths to test the limit at b = {shallow:g}",
    "shape_untested": "it takes {depths} depths and a {rise}-fold rise to test the shape",
    "misfit": "the nodes stray from an exponential by {misfit:.0%} at most",
    "legal_moves": "there are {legal_moves:.2f} legal moves, from {positions:#position}",
    "finished_games": (
        "growth is {gap:.1%} lower than that, since {finished:.1%} of the nodes above the last ply "
        "are finished games"
    ),
    "no_deep_tree": "no tree is deep enough for the limit; add a greater depth",
    "last_shares": "{shares:.1%} of them, at b = {b:g}",
    "last_share": "{share:.1%} of the nodes are at depth {depth}, over {positions:#position}",
    "deepening_totals": "{equal:,} of {total:,} totals equal the theory's",
    "deepening_ratios": "{ratios:×.2f} its last pass, at b = {b:g}",
    "misplaced_nodes": "in {searches:#search} the nodes on each ply are not the theory's",
    "too_short_to_time": "no search is long enough to time",
    "time_ratio": "at worst, the ratio is {ratio:.2f} against {limit:.2f}, at b = {b}",
    "depths_predicted": "of {cells:#cell}, {within} are within a ply, and {exact} exact",
    "worst_depth": (
        "at worst, depth {median_depth:g} for {predicted:g} predicted, at b = {b} and "
        "{time_ms:g} ms"
    ),
    "node_rates": (
        "Minimax ran at {millions:..,.0f} million nodes a second, beside the textbook's "
        "{textbook:,.0f} million"
    ),
    "gain_by_pruning": (
        "In {time_ms:g} ms at b = {b}, alpha-beta completes depth {depth:.1f}: {gain:+.1f} on "
        "minimax's bound"
    ),
    "equal_values": "{equal:,} of {total:,} values equal minimax's, on {games:#game}",
    "same_moves": "{equal:,} of {total:,} moves stay the same without dice",
    "changed_moves": "{changed:,} of {total:,} change with dice",
    "within_bounds": "{equal:,} of {total:,} searches lie within them",
    "too_few_trees": "no cell has {trees} trees, none cut short",
    "expectation": (
        "the exact expectation is in {covered} of {cells} simultaneous {confidence:.0%} intervals"
    ),
    "ordered_nodes": (
        "the weakest ordering leaves {weakest:.3f} of the nodes, and the best combination "
        "{best:.3f}, over {positions:#position} at depth {depth}"
    ),
    "orderings": "the weakest leaves {ratios:..×.2f}, clear in {clear} of {settings:#setting}",
    "idle_orderings": "left out, as unable to act here: {idle}",
    "same_in_any_order": "{equal:,} of {total:,} positions take the same nodes in any order",
    "deepening_pays": (
        "it is cheaper in {cheaper} of {settings} series; the lowest ratio is {ratio:.2f}, over "
        "{positions:#position} at depth {depth} of {series}"
    ),
    "may_pay": "it may pay at greater depths, or in other games",
}
_OF_RISING_SCORES = {
    "elo_gain": "{elo:+z.0f} Elo a {step}",
    "clear_in": "a clear gain in {clear} of {acting} series",
    "clear_by": "{elos:..+z.0f} Elo a {step}, clear in {clear} of {acting} series",
    "unclear_at": "in none at {cell}",
    "least_clear": "clear in {clear} of {acting} series, and least so with {weakest}: ",
    "opponent": "the opponent is {opponent}",
    "idle_series": "in {idle} more series the limit did not matter",
    "rises_on_average": (
        "on average the score does rise, by {average:+.3f} a {step}, but the claim needs a clear "
        "rise in each series"
    ),
    "proofs_first": "every search reached a proof before {axis:key} could end it",
    "another_limit": "another limit kept {axis:key} from deepening the search",
    "ladder": "the side with the higher {axis:key} scores {score:.3f}, over {steps:#step}",
    "returns_grow": "{series}: each ply gains {elo:.0f} Elo more than the one before",
    "returns_diminish": "{series}: each ply gains {elo:.0f} Elo less than the one before",
    "odd_depths_better": "{series}: odd depths do better, by {elo:.0f} Elo",
    "even_depths_better": "{series}: even depths do better, by {elo:.0f} Elo",
    "depths_reached": (
        "{series}: the mean depth goes from {first:.1f} at {shortest:g} ms to {last:.1f} at "
        "{longest:g} ms"
    ),
}
_OF_STRENGTH = {
    "drawn": "{equal:,} of {total:,} games are drawn, {distinct:,} of them distinct",
    "not_lost": "{equal:,} of {total:,} games are not lost, and {won:.1%} are won",
    "tightest": "mistakes in {rate:.1%} of positions at {axis:key}={level:label}",
    "too_loose": "the tightest limit is too loose to cost a move",
    "unlimited": "{mistakes:,} in {searches:#search} with no limit",
    "never_equal_cost": "the agent costs {ratios:...3g} times its opponent, and never the same",
    "at_equal_cost": "at equal cost, score {score:.3f}, Elo {elo:+.0f}",
    "accuracies": "{evaluators} evaluators are {accuracies:...1%} accurate",
    "alike_accuracies": "they cannot be told apart",
    "elo_a_point": "{elo:+.1f} Elo a point of accuracy",
    "score_a_point": "score {score:+.4f} a point of accuracy",
    "never_a_ply_behind": "no two neighbouring costs lose less and more than one ply",
    "a_ply_behind": "a ply behind, it scores {score:.3f}",
    "never_wins": "it does not win even at its lowest cost",
    "winner_flips": "the winner flips at about {plies:z.1f} plies lost",
    "still_wins": "it still wins at {plies:.1f} plies lost",
    "one_state": "every position is {state}",
    "riskier": (
        "mistakes in {unsettled:.1%} of unsettled positions and {settled:.1%} of settled ones, a "
        "difference of {extra:+.1%}"
    ),
    "weakest_remedy": (
        "weakest of {matches} ({scope}, {setting}): Elo {elo:+.0f} for {cost_ratio:.2f} times the "
        "nodes, over {pairs:#pair}"
    ),
    "idle_remedies": "left out, as it never came into play: {idle}",
    "mistakes_by_depth": (
        "mistakes in {rates:.1%} of all {samples:#position}, at depths {depths:g}: {slope:+.2%} a "
        "ply"
    ),
}
_ADVICE = {
    "add_a_depth": "To test how nodes grow, give agent.depth several values.",
    "add_deepening": "To test what deepening costs, add agent.deepening=true or a time limit.",
    "add_minimax": "To test b^d, add {algorithm} to agent.algorithm.",
    "add_trees": "To test b^d, add game=uniform, in which b is the same everywhere.",
}
CLAUSES = _ANY | _OF_HYPOTHESES | _OF_COST | _OF_RISING_SCORES | _OF_STRENGTH | _ADVICE
