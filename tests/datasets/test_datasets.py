import numpy as np
import pytest

from sklearn_wauc.datasets import flip_labels, hide_labels

Y = np.repeat([1, 0], [40, 160])


def test_hide_keeps_exact_shares_of_true_labels():
    weak = hide_labels(Y, keep=(0.25, 0.1), random_state=0)
    assert sorted(weak[:40]) == [0] * 30 + [1] * 10
    assert sorted(weak[40:]) == [-1] * 16 + [0] * 144


def test_hide_keeps_one_row_of_a_tiny_share_and_none_of_zero():
    assert sorted(hide_labels(Y, keep=(0.001, 0))) == [0] * 199 + [1]


def test_flip_changes_exact_shares():
    weak = flip_labels(Y, rate=0.1, random_state=0)
    assert sorted(weak[:40]) == [-1] * 4 + [1] * 36
    assert sorted(weak[40:]) == [-1] * 144 + [1] * 16


@pytest.mark.parametrize("weaken", [hide_labels, flip_labels])
def test_seed_decides(weaken):
    first, again, other = (weaken(Y, random_state=s).tolist() for s in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize("keep", [10, -0.1, (0.1, 0.2, 0.3), "half"])
def test_bad_share(keep):
    with pytest.raises(ValueError, match="keep"):
        hide_labels(Y, keep=keep)
