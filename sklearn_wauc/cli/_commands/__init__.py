"""The commands, each with a ``run(options)``."""
