"""Random people against a careless model. test_leaks.py says how to run more of it."""
