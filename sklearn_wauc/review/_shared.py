"""What other packages use of this one, though users are not offered it."""

from ._plan import chances_of
