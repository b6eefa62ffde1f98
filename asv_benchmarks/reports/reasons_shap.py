"""contributions beside shap's exact Shapley values, for a blend on a real table."""

import numpy as np
import shap

from sklearn_wauc import AutoAUC
from sklearn_wauc.inspection import contributions

from . import common, raw_tables

if __name__ == "__main__":
    args = common.command_line(__doc__, splits=1).parse_args()
    train, test, y, _ = raw_tables.split(args.data, "pulsar_htru2", 0)
    model, rows = AutoAUC().fit(train.to_numpy(), y), test.to_numpy()
    background = train.to_numpy()[:50]
    theirs = shap.ExactExplainer(model.decision_function, background)(rows[:10]).values
    ours = contributions(model, rows[:10], background=background, random_state=0)
    print("Correlation:", np.corrcoef(ours.ravel(), theirs.ravel())[0, 1].round(4))
    print(
        "Relative error:", (np.abs(ours - theirs).sum() / np.abs(theirs).sum()).round(3)
    )
