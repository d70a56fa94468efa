"""The Copilot runtime. Only this package imports the SDK."""
