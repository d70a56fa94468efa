"""Reminders' times, bounds and words. Pure; intake/ sets and delivers them."""
