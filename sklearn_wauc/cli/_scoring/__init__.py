"""A saved model, and the columns that it writes."""
