"""``sklearn-wauc demo``, which needs no extra and no download."""

from argparse import Namespace
from pathlib import Path

from .. import AutoAUC
from ..datasets import hide_labels, make_claims
from ..inspection import contributions

_ROWS = 2000
_LISTED = 5
_JUDGED = 100
# An array has no header. These are the names that ``make_claims`` documents.
_COLUMNS = "claim_id", "amount", "age", "item", "cause", "insured_on", "claimed_on"


def demo(options: Namespace) -> None:
    if options.save:
        from ._practice_files import save_practice_files

        print("Wrote", ", ".join(save_practice_files(Path(options.save))))
        return
    claims, truth = make_claims(_ROWS, random_state=0)
    known = hide_labels(truth, keep=(0.3, 0), random_state=0)
    print(
        f"Learning from {_ROWS:,} made-up insurance claims, of which {known.sum()} are "
        "known frauds.\n",
        flush=True,
    )
    model = AutoAUC().fit(claims, known)

    new, new_truth = make_claims(_ROWS, random_state=1)
    order = model.decision_function(new).argsort()[::-1]
    top = new[order[:_LISTED]]
    effects = contributions(model, top, background=claims[:32], random_state=0)
    print(f"The most suspect of {_ROWS:,} new claims:\n")
    print(f"rank  {'claim_id':<11}reasons")
    for rank, (claim, effect) in enumerate(zip(top, effects, strict=True), 1):
        reasons = (f"{_COLUMNS[k]} = {claim[k]}" for k in effect.argsort()[:-4:-1])
        print(f"{rank:>4}  {claim[0]:<11}{', '.join(reasons)}")

    is_fraud = new_truth > 0
    print(
        f"\nOf the top {_JUDGED}, {is_fraud[order[:_JUDGED]].sum()} are frauds; chance "
        f"would give {_JUDGED * is_fraud.mean():.0f}. "
        f"The AUC is {model.score(new, new_truth):.2f}."
    )
