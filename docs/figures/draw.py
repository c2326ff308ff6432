"""Figures as Markdown and as a chart. One whose interval is over a third of it is left out."""

import math
import re

LEFT_OUT = "–"


def is_sound(mean, error):
    return error is None or error <= abs(mean) / 3


def figure(mean, error=None, unit="", least_decimals=0):
    if mean is None:
        return ""
    if not is_sound(mean, error):
        return LEFT_OUT
    decimals = max(least_decimals, 1 - math.floor(math.log10(abs(mean) / 2))) if mean else 0
    return f"{mean:,.{decimals}f}" + ("" if error is None else f" ± {error:,.{decimals}f}") + unit


def field(row, key, per=1, unit=""):
    """A field of a saved result, with its interval where it has one."""
    mean, error = (None if row.get(name) is None else row[name] / per for name in (key, key + "Error"))
    return figure(mean, error, unit)


def mib(row, key):
    mean = row.get(key)
    return "" if mean is None else f"{mean / 2**20:,.0f}" if is_sound(mean, row.get(key + "Error")) else LEFT_OUT


def worded(text):
    """Figures that a study has put in words."""
    pairs = re.findall(r"([\d.,]+) ± ([\d.,]+)", text)
    sound = all(is_sound(*(float(number.replace(",", "")) for number in pair)) for pair in pairs)
    return re.sub(r"(?<=\d)x", "×", text) if sound else LEFT_OUT


def table(head, rows, texts=1):
    """The first columns hold text, and the others figures."""
    rule = "|" + "---|" * texts + "--:|" * (len(head) - texts)
    lines = ["| " + " | ".join(row) + " |" for row in [head, *rows]]
    return "\n".join([lines[0], rule, *lines[1:]])


def chart(file, ticks, series):
    """Each series is a name and one row for each tick."""
    from matplotlib.figure import Figure

    picture = Figure(figsize=(8, 4.5), layout="constrained")
    axes = picture.subplots()
    for name, rows in series.items():
        means = [row["gbps"] if is_sound(row["gbps"], row["gbpsError"]) else math.nan for row in rows]
        axes.errorbar(ticks, means, [row["gbpsError"] for row in rows], label=name, marker="o", capsize=3)
    axes.set(xlabel="Batch size", ylabel="Gbps, with 95% intervals", ylim=0)
    axes.grid(alpha=0.3)
    picture.legend(loc="outside right upper")
    picture.savefig(file, metadata={"Software": None})
