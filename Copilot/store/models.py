"""What is known of each provider's models."""

import json
from dataclasses import asdict

from ..core.settings import Traits
from .database import Database


class ModelFacts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._traits = {
            (source, model): Traits(**json.loads(found))
            for source, model, found in database.read("SELECT * FROM traits")
        }

    def names(self, source: str) -> list[str]:
        """The last list that it gave."""
        rows = self._database.read("SELECT names FROM models WHERE source = ?", source)
        return list(json.loads(rows[0][0])) if rows else []

    def put_names(self, source: str, names: list[str]) -> None:
        self._database.write("REPLACE INTO models VALUES (?, ?)", source, json.dumps(names))

    def traits(self, source: str, model: str) -> Traits | None:
        return self._traits.get((source, model))

    def put_traits(self, source: str, model: str, traits: Traits) -> None:
        if traits != self.traits(source, model):
            self._traits[source, model] = traits
            self._database.write(
                "REPLACE INTO traits VALUES (?, ?, ?)", source, model, json.dumps(asdict(traits))
            )
