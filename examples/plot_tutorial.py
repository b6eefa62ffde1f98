"""
Tutorial: from a table to a checked worklist
============================================

The Wisconsin data (Wolberg, Street and Mangasarian) describe 569 breast tumours. We
pretend that only some malignant ones are known, and that 169 tumours arrive next month.
It needs the extra ``cli``.
"""

from contextlib import chdir
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

from sklearn_wauc import AutoAUC, cli, encode_labels
from sklearn_wauc.datasets import hide_labels
from sklearn_wauc.inspection import contributions
from sklearn_wauc.metrics import auc_interval
from sklearn_wauc.plotting import ScoreDistributionDisplay
from sklearn_wauc.review import plan_review

data = load_breast_cancer(as_frame=True).frame.sample(frac=1, random_state=0)
truth = encode_labels(data.pop("target"), positive=0, negative=1)  # 0 is malignant
table, next_month = data[:400], data[400:]
y = hide_labels(truth[:400], keep=(0.2, 0), random_state=0)

# %%
# Fit and judge
# -------------
# In ``y``, +1 is positive, -1 negative and 0 unlabeled. A *held-out* score comes from a
# model that did not see the row's label. Its AUC here is against the unlabeled rows,
# some of which are malignant, so it understates the true AUC.
model = AutoAUC().fit(table, y)
interval = auc_interval(y, model.held_out_scores_)
print("Held-out AUC {:.2f} ({:.2f} to {:.2f})".format(*interval))
ScoreDistributionDisplay.from_predictions(y, model.held_out_scores_)

# %%
# Explain
# -------
# These columns raise the most suspect unlabeled tumour above typical ones.
plan = plan_review(model.held_out_scores_, y, 40, goal="learn", random_state=0)
effects = contributions(
    model, table.iloc[plan.rows[:1]], background=table[:50], random_state=0
)
print(pd.Series(effects[0], table.columns).nlargest(3))

# %%
# Review and fit again
# --------------------
# Someone checks the planned rows. Mark them, because a score picked them.
reviewed = np.isin(np.arange(len(y)), plan.rows)
model.fit(table, np.where(reviewed, truth[:400], y), reviewed=reviewed)
final_auc = model.score(next_month, truth[400:])
print(f"True AUC on next month's tumours: {final_auc:.3f}")

# %%
# The same on the command line
# ----------------------------
# Each call below is what you would type after ``sklearn-wauc``.
with TemporaryDirectory() as folder, chdir(folder):
    table.assign(known=np.where(y > 0, "yes", "")).to_csv("now.csv", index_label="id")
    next_month.to_csv("next.csv", index_label="id")

    def run(line):
        if cli.main(line.split()):
            raise RuntimeError(f"{line} failed")

    run("fit now.csv --label known --positive yes --id id --out model")
    run("review model now.csv --goal measure --count 60 --out list.csv")

    worklist = pd.read_csv("list.csv")  # a person would fill this in
    worklist["verdict"] = np.where(truth[worklist["row"] - 1] > 0, "yes", "no")
    worklist.to_csv("list.csv", index=False)

    run("audit list.csv")
    run(
        "fit now.csv --label known --positive yes --id id --verdicts list.csv "
        "--out model"
    )
    run("score model next.csv --top 5 --reasons 2 --out top.csv")
    top = pd.read_csv("top.csv", index_col="id")
print(top.to_string())
