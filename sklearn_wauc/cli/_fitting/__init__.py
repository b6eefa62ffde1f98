"""From flags and a table to labels, and the figures that ``fit`` prints."""
