"""Starts program.py without the plugin's __init__.py, which would set up a bot."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    sys.modules["plugin"] = package = ModuleType("plugin")
    package.__path__ = [str(Path(__file__).parents[3])]
    importlib.import_module("plugin.knowledge.docs.parsing.program").main()
