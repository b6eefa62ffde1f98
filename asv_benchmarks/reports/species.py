"""Finds of several kinds, on regions of the NCEAS data, judged by independent surveys.

DATA/presence/REGION has records (with species and group), background and survey_GROUP.
"""

import time
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from sklearn_wauc import AutoAUC, OneVsRestAUC

from . import common


def trial(folder, names_surveys, seed):
    rows = pd.concat(
        [pd.read_csv(folder / f"{name}.csv.gz") for name in ("records", "background")],
        ignore_index=True,
    )
    species, group = rows.pop("species"), rows.pop("group")
    start, model = time.perf_counter(), OneVsRestAUC(AutoAUC(random_state=seed))
    with warnings.catch_warnings(record=True) as said:
        model.fit(rows, species, flagged=group if names_surveys else None)
    middle = time.perf_counter()
    AutoAUC().fit(rows, (species == species.mode()[0]).astype(int))
    ratio, aucs = (middle - start) / (time.perf_counter() - middle), {}
    for survey in map(pd.read_csv, folder.glob("survey_*")):
        scores = pd.DataFrame(model.decision_function(survey), columns=model.classes_)
        seen = survey.filter(like="seen_").rename(columns=lambda name: name[5:])
        aucs |= {name: roc_auc_score(seen[name], scores[name]) for name in seen}
    errors = pd.Series(model.held_out_aucs_, model.classes_) - pd.Series(aucs)
    return {
        "surveys named": names_surveys,
        "region": folder.name,
        "species": len(aucs),
        "AUC": np.mean([*aucs.values()]),
        "printed less true": errors.mean(),
        "by species": errors.abs().mean(),
        "time over one": ratio,
        "warnings": len(said),
    }


if __name__ == "__main__":
    given = common.command_line(__doc__, splits=1).parse_args()
    records = pd.DataFrame(
        trial(folder, names_surveys, seed)
        for names_surveys in (False, True)
        for folder in sorted((given.data / "presence").iterdir())
        for seed in range(given.splits)
    )
    print(records.groupby(["surveys named", "region"]).mean().round(4).to_string())
    print(records.groupby("surveys named").mean(numeric_only=True).round(4).to_string())
