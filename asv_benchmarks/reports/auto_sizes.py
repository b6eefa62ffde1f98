"""AutoAUC's lead over one early-stopped LightGBM, from 200 rows to 300,000."""

from pathlib import Path

from . import auto_large, common

SIZES = 200, 600, 2000, 6000, 15_000, 25_000, 100_000, 300_000
_LEAST_TEST_ROWS = 3000


def draw(leads, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, of_table in leads.items():
        axes.plot(of_table.dropna(), "o-", label=name, markersize=4)
    axes.axhline(0, color="grey", linewidth=1)
    axes.set_xscale("log")
    axes.set_yscale("symlog", linthresh=0.01)
    ticks = [0, 0.005, 0.01, 0.02, 0.05, 0.1]
    axes.set_yticks(ticks, map(str, ticks))
    axes.set_xticks(SIZES, [f"{size:,}" for size in SIZES], fontsize=8)
    axes.set(xlabel="Training rows", ylabel="AutoAUC's AUC minus LightGBM's")
    axes.legend(ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = common.command_line(__doc__, splits=3)
    parser.add_argument("--figure", type=Path, help="a picture to draw")
    args = parser.parse_args()
    names = auto_large.DESIGN + auto_large.SET_ASIDE
    lengths = {name: len(auto_large.read(args.data, name)[1]) for name in names}
    cases = [
        (args.data, name, "clean", seed, 0, size)
        for size in SIZES
        for name in names
        for seed in range(args.splits)
        if size + _LEAST_TEST_ROWS <= lengths[name]
    ]
    records = common.run_trials(auto_large.trial, cases)
    leads = common.mean_table(records, "rows", "Table", "lead")
    if args.figure:
        draw(leads, args.figure)
    common.print_table(leads.assign(mean=leads.mean(axis=1)), digits=4)
