import contextlib
import os
import subprocess
import sys
import threading
from pathlib import Path

import numpy
import pytest
from harness import wait_for
from limnoria_copilot.core.passage import Passage
from limnoria_copilot.knowledge.index import Index, load_model

MODELS = Path(__file__).parents[2] / ".cache" / "models"
CAR = Passage("automobile", at=10)


class Model:
    """Knows one pair of synonyms, and loads when it is let."""

    def __init__(self):
        self.loaded = threading.Event()
        self.read = []

    def __call__(self):
        self.loaded.wait()
        return self.embed

    def embed(self, text):
        self.read.append(text)
        return numpy.eye(384, dtype="f4")[0 if text in ("car", "automobile") else len(text)]


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda semantic: stack.enter_context(
            contextlib.closing(Index(tmp_path, semantic=semantic))
        )


def found(index, query, collection="notes", **options):
    wait_for(lambda: index.meanings.settled, timeout=120, explain=lambda: index.meanings.fault)
    return [hit.passage for hit in index.search(query, [collection], **options)]


def test_words_are_found_at_once_and_meanings_when_the_model_has_loaded(start):
    index = start(model := Model())
    index.replace("notes", "1", "1", [CAR])
    index.replace("other", "1", "1", [Passage("bicycle")])
    assert index.search("automobile", ["notes"])
    assert not index.search("car", ["notes"])
    model.loaded.set()
    assert found(index, "car", strong=True) == [CAR]
    assert found(index, "car", "other") == []
    assert found(index, "car", since=11) == []
    assert found(index, "car", admit=lambda passage: False) == []


def test_the_model_reads_a_passage_once_and_forgets_it_when_erased(start, tmp_path):
    model = Model()
    model.loaded.set()
    index = start(model)
    index.replace("notes", "1", "1", [CAR])
    assert found(index, "car") == [CAR]
    index.close()
    index = start(model)
    index.replace("notes", "2", "1", [Passage("bicycle")])
    assert found(index, "car") == [CAR]
    assert model.read.count("automobile") == 1
    vector = model.embed("car").astype("<f2").tobytes()
    index.shred()
    assert vector in (tmp_path / "index.sqlite3").read_bytes()
    index.erase_before(11, ["notes"])
    assert found(index, "car") == []
    assert vector not in (tmp_path / "index.sqlite3").read_bytes()


def test_the_nearest_is_found_among_more_than_are_compared_in_full(start):
    def embed(text):
        number = int(text.strip("q"))
        shared, own, noise = (
            numpy.random.default_rng(seed).normal(size=384) for seed in (9999, number, 9998)
        )
        vector = (shared + own + noise * text.startswith("q")).astype("f4")
        return vector / numpy.linalg.norm(vector)

    index = start(lambda: embed)
    index.replace("notes", "1", "1", [Passage(str(number)) for number in range(4000)])
    for number in 0, 1999, 3999:
        assert found(index, f"q{number}")[0].text == str(number)


def test_a_model_that_fails_to_load_is_named_and_its_thread_ends_with_the_index(start):
    def load():
        raise OSError("no route")

    others = set(threading.enumerate())
    index = start(load)
    index.replace("notes", "1", "1", [CAR])
    assert "no route" in wait_for(lambda: index.meanings.fault).detail
    assert index.search("automobile", ["notes"])
    index.close()
    wait_for(lambda: set(threading.enumerate()) <= others)


def test_without_a_model_none_of_its_libraries_is_imported(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("""
import pathlib, sys
from limnoria_copilot.core.passage import Passage
from limnoria_copilot.knowledge.index import Index
index = Index(pathlib.Path())
index.replace("notes", "1", "1", [Passage("apple")])
assert index.search("apple", ["notes"])
assert not {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & sys.modules.keys()
""")
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_real_model_finds_other_words_for_a_thing(start):
    before = dict(os.environ)
    index = start(lambda: load_model(MODELS))
    wifi = Passage("Wireless networks are set up in NetworkManager.")
    others = [Passage("Printers need CUPS. " * 90), Passage("修改配置文件"), Passage("\0\ud800")]
    index.replace("notes", "1", "1", [wifi, *others])
    assert found(index, "how do I connect to wifi?", strong=True) == [wifi]
    assert found(index, "who painted the Mona Lisa?", strong=True) == []
    assert found(index, "今天天气很好", strong=True) == []
    assert dict(os.environ) == before
