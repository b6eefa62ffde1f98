"""
Rank, review, refit and audit
=============================

Some frauds are known, and all other claims are unlabeled. Three rounds of checking
find more and improve the model. A random audit then says how many remain.
"""

import numpy as np

from sklearn_wauc import WSAUC
from sklearn_wauc.datasets import hide_labels, make_claims
from sklearn_wauc.plotting import AuditDisplay
from sklearn_wauc.preprocessing import TableEncoder
from sklearn_wauc.review import audit, plan_review

table, truth = make_claims(4000, random_state=0)
X = TableEncoder().fit_transform(table)
y = hide_labels(truth, keep=(0.05, 0), random_state=0)
reviewed = np.zeros(len(y), dtype=bool)
model = WSAUC().fit(X, y)
aucs = [model.score(X, truth)]

# %%
# Here ``truth`` stands in for the person who checks the rows.
for _ in range(3):
    rows = plan_review(model.decision_function(X), y, 100).rows
    y[rows], reviewed[rows] = truth[rows], True
    aucs.append(model.fit(X, y, reviewed=reviewed).score(X, truth))
    print(f"Found {np.sum(y[rows] > 0)} in 100; the true AUC is now {aucs[-1]:.3f}")

# %%
# Only rows drawn at random can say what is left.
plan = plan_review(model.decision_function(X), y, 200, goal="measure", random_state=0)
result = audit(plan, truth[plan.rows])
print("Still hidden: {:.0f} ({:.0f} to {:.0f})".format(*result.hidden_positives))
print("In truth:", np.sum(truth[y == 0] > 0))
AuditDisplay.from_audit(result)
