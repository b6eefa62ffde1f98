"""
Tutorial: from an old rule's finds to an audit
==============================================

An insurer knows some of last year's frauds. Most were found because an old rule flagged
them, and nobody looked at the other claims. These claims are made up, so we can check
each figure against the truth. This needs the extra ``cli``.
"""

from contextlib import chdir
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from sklearn_wauc import AutoAUC, cli
from sklearn_wauc.datasets import label_by_rule, make_claims
from sklearn_wauc.inspection import check_table
from sklearn_wauc.plotting import ColumnEffectsDisplay
from sklearn_wauc.review import plan_review

table, truth = make_claims(3000, as_frame=True, random_state=0)
new_table, new_truth = make_claims(3000, as_frame=True, random_state=1)
y, flagged = label_by_rule(
    table, truth, keep_flagged=(0.8, 0), keep_unflagged=(0.05, 0), random_state=0
)


def judge(model):
    printed, true = model.held_out_auc_, model.score(new_table, new_truth)
    print(f"Held-out AUC {printed:.2f}; true AUC on new claims {true:.2f}")
    return printed, true


# %%
# Say how the labels arose
# ------------------------
# In ``y``, +1 is positive, -1 negative and 0 unlabeled. Given only that, a model learns
# the old rule, and its held-out AUC rewards it for doing so.
print("Findings:", check_table(table, y, new=new_table))
naive = judge(AutoAUC().fit(table, y))

# %%
# ``flagged`` marks the rows that the rule singled out. With ``time``, the figure is a
# forecast of later rows. The model ranks better, and its figure no longer flatters.
hints = {"flagged": flagged, "time": table["claimed_on"]}
model = AutoAUC().fit(table, y, **hints)
told = judge(model)
print(model.held_out_basis_)

# %%
# Explain
# -------
# ``inspection.report(model, table, y, flagged=flagged)`` has these curves and more.
ColumnEffectsDisplay.from_estimator(model, table, n_columns=3)

# %%
# Review and fit again
# --------------------
# Someone checks 200 claims that were drawn at random, mostly from the top. With their
# chances of being drawn, the verdicts stand for all the unlabeled claims.
plan = plan_review(model.held_out_scores_, y, 200, goal="learn", random_state=0)
checked, chances = y.copy(), np.zeros(len(y))
checked[plan.rows], chances[plan.rows] = truth[plan.rows], plan.chances
reviewed = judge(AutoAUC().fit(table, checked, flagged=flagged, reviewed=chances))

# %%
# With no labels at all
# ---------------------
# Rules of thumb vote +1, -1 or 0. There is no AUC until some random rows are checked.
rules = {"young": table["age"] < 30, "flood": -1 * (table["cause"] == "flood")}
from_rules = judge(AutoAUC(rules=list(rules)).fit(table.assign(**rules)))

# %%
# The same on the command line
# ----------------------------
# Each call below is what you would type after ``sklearn-wauc``.
with TemporaryDirectory() as folder, chdir(folder):
    known = np.where(y > 0, "fraud", "")
    table.assign(outcome=known, flagged=flagged).to_csv("claims.csv", index=False)
    new_table.to_csv("new.csv", index=False)

    def run(line):
        if cli.main(line.split()):
            raise RuntimeError(f"{line} failed")

    fit = "fit claims.csv --label outcome --positive fraud --flagged flagged"
    run(f"{fit} --time claimed_on --out model --report model.html")
    run("review model claims.csv --goal measure --count 200 --out list.csv")

    worklist = pd.read_csv("list.csv")  # a person would fill this in
    worklist["verdict"] = np.where(truth[worklist["row"] - 1] > 0, "yes", "no")
    worklist.to_csv("list.csv", index=False)

    run("audit list.csv")
    run(f"{fit} --verdicts list.csv --out model")
    run("score model new.csv --top 5 --reasons 2 --out top.csv")
    top = pd.read_csv("top.csv", index_col="claim_id")
print(top.to_string())
