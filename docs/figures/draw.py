"""Figures as Markdown and as a chart."""

import math
import re


def figure(mean, error=None, unit="", least_decimals=0):
    """An interval is at least one in the last digit, so that no figure reads as exact."""
    if mean is None:
        return ""
    decimals = max(least_decimals, 1 - math.floor(math.log10(abs(mean) / 2))) if mean else 0
    return f"{mean:,.{decimals}f}" + ("" if error is None else f" ± {max(error, 10**-decimals):,.{decimals}f}") + unit


def field(row, key, per=1, unit=""):
    """A field of a saved result, with its interval where it has one."""
    mean, error = (None if row.get(name) is None else row[name] / per for name in (key, key + "Error"))
    return figure(mean, error, unit)


def mib(row, key):
    """With its interval only where that is over a third of it."""
    if row.get(key) is None:
        return ""
    mean, error = (round((row.get(name) or 0) / 2**20) for name in (key, key + "Error"))
    return f"{mean:,}" + (f" ± {error:,}" if error > abs(mean) / 3 else "")


def worded(text):
    """Figures that a study has put in words."""
    return re.sub(r"(?<=\d)x", "×", text)


def table(head, rows, texts=1):
    """The first columns hold text, and the others figures."""
    rule = "|" + "---|" * texts + "--:|" * (len(head) - texts)
    lines = ["| " + " | ".join(row) + " |" for row in [head, *rows]]
    return "\n".join([lines[0], rule, *lines[1:]])


def chart(file, jobs, names):
    """A panel of speed against peak memory for each job, which has a row for each name."""
    from matplotlib.figure import Figure

    picture = Figure(figsize=(11, 3.2), layout="constrained")
    panels = picture.subplots(1, len(jobs), sharey=True)
    for axes, (job, rows) in zip(panels, jobs.items()):
        peaks = [row["peakResidentBytes"] / 2**20 for row in rows]
        for name, marker, peak, row in zip(names, "s^o", peaks, rows):
            axes.errorbar(peak, row["gbps"], row["gbpsError"], fmt=marker, markersize=8, capsize=3, label=name)
        axes.set(title=job, xlim=(0, 1.15 * max(peaks)))
        axes.grid(alpha=0.3)
    panels[0].set(ylabel="Gbps, with 95% intervals", ylim=0)
    picture.supxlabel("Peak resident MiB", fontsize="medium")
    picture.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(names), frameon=False)
    picture.savefig(file, metadata={"Software": None})
