"""
From an event log to a ranked list
==================================

A log of payments and refunds, and the dates on which frauds were confirmed. Which
accounts will be confirmed in the next 30 days?
"""

import matplotlib.pyplot as plt
import pandas as pd

from sklearn_wauc import AutoEventAUC
from sklearn_wauc.datasets import make_event_log

events, cases, accounts = make_event_log(1500, n_days=500, random_state=0)
model = AutoEventAUC(entity="account", time="at", horizon="30d")
model.fit(events, cases, entities=accounts, as_of="2025-01-01")
later = model.score(events, cases, entities=accounts)
print(f"Forecast AUC {model.held_out_auc_:.3f}; in the months after, {later:.3f}")
print(model.rank(events, entities=accounts).head())

# %%
# One cut-off. An account's columns come from the events to its left. It is positive if
# a case falls in the shaded horizon.
cut_off = pd.Timestamp(model.cut_offs_[-4])
end = cut_off + pd.Timedelta(days=30)
due = cases["account"][cases["at"].between(cut_off, end)]
shown = [*due[:3], *accounts["account"][:5]]
some, ended = (table[table["account"].isin(shown)] for table in (events, cases))
known = some[some["at"] <= cut_off]

_, ax = plt.subplots(figsize=(8, 3.5), layout="constrained")
ax.plot(some["at"], some["account"], "|", color="0.8", label="event not yet known")
ax.plot(known["at"], known["account"], "|", label="known event")
ax.plot(ended["at"], ended["account"], "X", color="C3", label="case")
ax.axvspan(cut_off, end, color="C1", alpha=0.2, label="horizon")
ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()
