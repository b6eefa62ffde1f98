"""Accuracy tables for the manual. Each module is a command that prints one."""
