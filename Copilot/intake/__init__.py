"""The main thread, inward: who said what, and whether the agent may act on it."""
