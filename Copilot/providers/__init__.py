"""Where models come from, what they can do, and how they fail."""
