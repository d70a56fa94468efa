"""What matches well enough to be answered unasked."""

import contextlib

import pytest
from limnoria_copilot.core.passage import Passage
from limnoria_copilot.knowledge.index import Index

FACTS = {
    "Setup > Ports": "The frobnicator daemon listens on port 7100.",
    "Setup > Logs": "Logs rotate weekly into the archive.",
    "raid": "Tips for software arrays are in the wiki.",
    "helpme": "Just ask your question.",
}


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("which port does the daemon listen on?", "Setup > Ports"),
        ("hi, does anyone know how often the logs rotate?", "Setup > Logs"),
        ("how do I set up raid?", "raid"),
        ("why does the daemon crash on kubernetes?", None),
        ("who looks after the archive?", None),
        ("can anyone help me with my webcam?", None),
        ("hello, how are you all?", None),
    ],
)
def test_it_takes_most_of_the_question(tmp_path, question, title):
    with contextlib.closing(Index(tmp_path)) as index:
        index.replace("docs", "faq", "1", [Passage(text, name) for name, text in FACTS.items()])
        hits = index.search(question, ["docs"], sure=True)
    assert (hits[0].passage.title if hits else None) == title
