"""Fits Copilot/knowledge/weights.py, by logistic regression. It needs numpy.

    PYTHONPATH=.:tests python scripts/fit_discussion.py FOLDER

FOLDER holds annotated logs: data/train of github.com/jkkummerfeld/irc-disentanglement.
"""

import argparse
from collections import defaultdict
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import logs
from benchmarks.logs import Case
from benchmarks.targets import in_process  # noqa: F401  (it gives Limnoria a home first)

# isort: split
from limnoria_copilot.knowledge.clues import TIES, Clues, clues
from limnoria_copilot.knowledge.discussion import WINDOW
from limnoria_copilot.knowledge.talk import Talk, name_of, words_of

TARGET = Path(__file__).resolve().parents[1] / "Copilot" / "knowledge" / "weights.py"
# The line that opened a discussion counts for so many of its last ten.
OPENING = 5
# Strong, so that the weights hold in other channels.
PENALTY = 10
STEPS = 12
HEAD = '''\
"""What each clue is worth, for each tie. scripts/fit_discussion.py writes this file.

Fitted on logs of #ubuntu from "A Large-Scale Corpus for Conversation Disentanglement" by Jonathan
K. Kummerfeld and others (ACL 2019), whose annotators marked the discussions. The corpus is at
https://github.com/jkkummerfeld/irc-disentanglement, under CC BY 4.0.
"""

'''


def examples(folder: Path) -> dict[str, list[Any]]:
    """For each tie, rows of: whether the line is wanted, how much that counts, and its clues."""
    rows = defaultdict(list)
    # Mostly without the addressee, whose place the bot's name takes in a request.
    forms = cycle([Case.to_the_bot, Case.as_it_was, Case.to_the_bot, Case.without_words])
    # Lines that open a discussion are among them, or every old line would seem to matter.
    for case, form in zip(logs.cases(folder, earlier=0), forms, strict=False):
        nick, text = form(case)
        buffer = case.buffer[-WINDOW:]
        talk, asker, words = Talk(buffer), name_of(nick), words_of(text)
        named = [name for name in talk.named(words) if name != asker]
        for at, tie, found in clues(talk, asker, words, named, len(buffer)):
            number = buffer[at].number
            opened = number in case.discussion[:1]
            wanted = opened or number in case.discussion[-10:]
            rows[tie].append(np.array((wanted, OPENING if opened else 1, *found), np.float32))
    return rows


def fit(rows: list[Any]) -> Any:
    table = np.array(rows, float)
    wanted, counts, values = table[:, 0], table[:, 1], table[:, 2:]
    weights = np.zeros(values.shape[1])
    for _step in range(STEPS):
        chance = 1 / (1 + np.exp(-values @ weights))
        slope = values.T @ (counts * (chance - wanted)) + PENALTY * weights
        curve = (values.T * counts * chance * (1 - chance)) @ values
        weights -= np.linalg.solve(curve + PENALTY * np.eye(len(weights)), slope)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=logs.folder)
    rows = examples(parser.parse_args().folder)
    table = np.array([fit(rows[tie]) for tie in TIES]).T.round(2) + 0.0
    lines = [f"# The columns: {', '.join(TIES)}.", "BY_CLUE = {"]
    lines += [
        f'    "{clue}": {tuple(row.tolist())},'
        for clue, row in zip(Clues._fields, table, strict=True)
    ]
    TARGET.write_text(HEAD + "\n".join([*lines, "}\n"]))


main()
