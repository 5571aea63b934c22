"""Show a verdict: as text, and as a page that steps through the tree on which the code fails."""

import textwrap
from collections.abc import Iterator

from analysis.report.templating import render
from analysis.row_types import Json
from experiments.cli.screen import aligned
from experiments.cli.trees.drawing import Style, node_ids
from experiments.cli.trees.page import drawn, node_names, pass_data
from experiments.cli.trees.steps import ENTER, LEAF, RETURN
from experiments.cli.trees.text import branches, level_of, value_of, window_of
from search.homework import observing
from search.homework.verdicts import Act, Example, Verdict
from search.tracing import VISITED, Node, Pass

_WIDTH = 88


def text_of(verdict: Verdict, like: str) -> str:
    lines = []
    if example := verdict.example:
        lines += [f"On {example.title}:", "", *_table(example, like), ""]
    advice = [f"This is a classic mistake. {verdict.advice}"] * bool(verdict.mistake)
    for paragraph in [verdict.explanation, *advice]:
        lines += textwrap.wrap(paragraph, _WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines)


def _table(example: Example, like: str) -> Iterator[str]:
    due = [node for node in example.textbook.walk() if not _visited_children(node)]
    scored = [act.node for act in example.acts if act.kind == observing.SCORE]
    returned = {act.node: act.value for act in example.acts if act.value}
    rows = [["", "", "worth", like, "your code"]]
    both = zip(branches(example.textbook), branches(example.students), strict=True)
    for (name, ours), (_, theirs) in both:
        ours_did = " ".join(window_of(ours)) if ours.fate == VISITED else "not visited"
        ours_did = f"leaf {due.index(ours) + 1}" if ours in due else ours_did
        places = [str(place) for place, node in enumerate(scored, 1) if node is theirs]
        did = [f"leaf {', '.join(places)}"] * bool(places)
        did += [f"returns {returned[theirs]}"] if theirs in returned else []
        did += ["not visited"] * (theirs.fate != VISITED and bool(example.acts))
        level = level_of(ours) if ours.children else ""
        rows.append([name, level, value_of(ours), ours_did, ", ".join(did)])
    yield from (f"  {line}" for line in aligned(rows))
    yield "  Each worth is for MAX, the root's side. Leaves are numbered as they are scored."


def _visited_children(node: Node) -> list[Node]:
    return [child for child in node.children if child.fate == VISITED]


def page_of(entry: str, verdict: Verdict, like: str) -> str:
    if not (example := verdict.example):
        return render("homework.html", entry=entry, verdict=verdict, like=like, passes=None)
    yours, right = (Pass(0, root) for root in (example.students, example.textbook))
    opening = f"Now {like} searches the same tree."
    passes = [
        {"heading": "Your code", "paths": node_names(yours.root), "steps": _steps_of_code(example)},
        pass_data(right, opening=opening) | {"heading": like},
    ]
    drawings = [
        drawn(yours, Style(lambda _: None)),
        drawn(right, Style(lambda _: None, has_steps=True)),
    ]
    return render(
        "homework.html",
        entry=entry,
        verdict=verdict,
        like=like,
        passes=passes,
        drawings=drawings,
        listing={"title": "Your code", "lines": example.code},
        are_leaves_given=True,
    )


def _steps_of_code(example: Example) -> list[dict[str, Json]]:
    ids, names = node_ids(example.students), node_names(example.students)

    def step(kind: str, act: Act, sentence: str, caption: str = "") -> dict[str, Json]:
        return {
            "kind": kind,
            "node": ids[act.node],
            "level": level_of(act.node),
            "window": [],
            "best": caption,
            "caption": caption,
            "is_visit": kind == ENTER,
            "sentence": sentence,
            "lines": [] if act.line is None else [act.line],
            "cut": [],
            "unvisited": [],
        }

    steps = [step(ENTER, Act(ENTER, example.students, None), "Your code is given the root.")]
    for act in example.acts:
        path, score = names[ids[act.node]], value_of(act.node) if act.node.value is not None else ""
        if act.kind == observing.PLAY:
            steps.append(
                step(ENTER, act, f"Your code plays to {path}.", score * (not act.node.children))
            )
        elif act.kind == observing.SCORE:
            steps.append(
                step(LEAF, act, f"It scores {path}, which is worth {score} to MAX.", score)
            )
        else:
            caption = act.value if _visited_children(act.node) else score
            sentence = " ".join(filter(None, ["It returns", act.value, f"from {path}."]))
            steps.append(step(RETURN, act, sentence, caption))
    steps[-1]["unvisited"] = [ids[node] for node in ids if node.fate != VISITED]
    return steps
