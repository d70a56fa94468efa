"""One search over docs, notes, exchanges and chat.

Passages are cut into `terms`, and `writing` keeps them in a `file`. A search reads the `query`,
gets each collection's candidates by `reading`, scores them by `ranking`, with `meanings` if there
is a `model`, perhaps keeps only those of some `strength`, and fits the best into `hits`.
"""

from .hits import Hit
from .index import Index
from .model import load_model

__all__ = ["Hit", "Index", "load_model"]
