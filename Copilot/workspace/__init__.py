"""The directory that the agent works in: its paths, its sandbox, and what changed."""
