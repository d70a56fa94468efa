"""The bot's main thread, and what the bot knows of its networks."""
