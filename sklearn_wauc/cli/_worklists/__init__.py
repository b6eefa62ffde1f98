"""Worklists, and tying their verdicts back to rows."""
