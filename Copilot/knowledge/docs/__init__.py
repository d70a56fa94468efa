"""Turns directories and sites into passages, and keeps them fresh."""
