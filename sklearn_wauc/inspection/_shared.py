"""What other packages use of this one, though users are not offered it."""

from ._answer import doubt_of_new_rows
from ._drift import drift_of, profile_of
from ._effects import MOST_COLUMNS, draw_effect, effects_of
from ._facts import Facts, NamedAUC
from ._leaks import leaks_in, telling_sizes
from ._page import Page, Table, picture_of, rendered
from ._reasons import reasons_of
from ._sections import page_of
