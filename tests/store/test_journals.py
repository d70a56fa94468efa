import os
import time
from pathlib import Path

from limnoria_copilot.core.request import ConversationId
from limnoria_copilot.store.journals import KEPT_SECONDS, Journals


def test_a_journal_goes_when_it_is_erased_or_old(tmp_path):
    journals = Journals(tmp_path)
    erased, old, kept = (ConversationId("test", name) for name in ("#a", "#b", "#c"))
    for conversation in (erased, old, kept):
        for suffix in (".pulse", ".sqlite3", ".sqlite3-wal"):
            journals.stem(conversation, Path("/w")).with_suffix(suffix).touch()
    then = time.time() - KEPT_SECONDS - 1
    os.utime(journals.stem(old, Path("/w")).with_suffix(".pulse"), (then, then))
    journals.erase(erased)
    journals.prune()
    assert [path.with_suffix("") for path in tmp_path.iterdir()] == [
        journals.stem(kept, Path("/w"))
    ] * 3
