"""All the code that converts what earlier releases saved, as it is opened.

Nothing else in the package knows of an earlier format, apart from the table of names in
``_names.py``.
"""
