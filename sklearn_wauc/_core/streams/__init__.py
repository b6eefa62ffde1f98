"""Learners that see each row once, in memory that does not grow."""
