"""Draw docs/performance.png from the first two tables of docs/performance.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).parents[2] / "docs/performance.md"

tables = re.findall(r"(?m)^### (.*)\n\n((?:\|.*\n)+)", PAGE.read_text())[:2]
figure, panels = plt.subplots(1, 2, figsize=(11, 4.6), layout="constrained")
for axes, (title, table) in zip(panels, tables, strict=True):
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    bars = axes.barh([row[0] for row in rows], [float(row[-1].strip("*×")) for row in rows])
    axes.bar_label(bars, fmt="%.1f×", padding=2)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(title=title, xlabel="Speed-up at no larger error", xlim=(0, 13))
    axes.invert_yaxis()
figure.savefig(PAGE.with_suffix(".png"), dpi=110)
