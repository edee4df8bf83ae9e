"""Markdown tables, printed a row at a time."""


class Table:
    def __init__(self, *headings):
        self.add(*headings)
        print("|---" * len(headings) + "|")

    def add(self, *cells):
        print("| " + " | ".join(cells) + " |", flush=True)


def figure(value):
    """Two or three significant digits; nothing for None."""
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.3g}" if value >= 0.1 else f"{value:.3f}"


def times(ratio):
    return "" if ratio is None else f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.1f}×"


def met(condition):
    return "met" if condition else "**missed**"


def verdict(ratio, target):
    if target is None:
        return ""
    return f"{target:,g}× " + ("not measured" if ratio is None else met(ratio >= target))
