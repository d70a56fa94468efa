"""The Copilot runtime. Only this package imports the SDK."""


def preload() -> None:
    """Imports the SDK, which takes a second."""
    import copilot  # noqa: F401
