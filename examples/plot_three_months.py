"""
Three months of reviews
=======================

Each month a fraud team fits on its log, checks the accounts with the most money at
stake, and feeds the verdicts back. At the end it asks whether the newest model is any
better than the first. Each call to ``batch`` is also a command.
"""

import matplotlib.pyplot as plt

from sklearn_wauc import batch
from sklearn_wauc.datasets import make_event_log
from sklearn_wauc.plotting import ComparisonDisplay

log, cases, accounts = make_event_log(500, n_days=560, random_state=0)
accounts["balance"] = 200 + 40 * accounts["age"]


def investigate(worklist):
    """Stand in for the people who fill in the column of verdicts."""
    worklist = worklist.to_pandas()
    return worklist.assign(verdict=worklist["account"].isin(cases["account"]))


models, verdicts = [], []
for today in "2025-01-01", "2025-02-01", "2025-03-01":
    task = batch.EventLog(
        entity="account", cases=cases, horizon="30d", entities=accounts, as_of=today
    )
    roles = batch.ColumnRoles(time="at")
    model = batch.fit(log, roles=roles, events=task, verdicts=verdicts).model
    now = batch.EventLog(entities=accounts, as_of=today)
    (scores,) = batch.score(model, log, events=now, percentile=True)
    worklist = batch.review(
        model, log, 15, events=now, value="balance", verdicts=verdicts
    )
    models.append(model)
    verdicts.append(investigate(worklist))
    alerts = (scores["percentile"].to_numpy() > 95).sum()
    print(f"{today}: {alerts} alerts, {verdicts[-1]['verdict'].sum()} of 15 confirmed")

# %%
# The models meet on the months that neither of them knew. Age is a rival too.
later = batch.EventLog(cases=cases, entities=accounts)
comparison = batch.evaluate(
    models[-1],
    log,
    events=later,
    against=[models[0], "age"],
    by="channel",
    value="balance",
).comparison
print(comparison)
ComparisonDisplay.from_comparison(comparison)
plt.show()
