"""Draws speed-ups against operand size as SVG: a panel for each operation, on logarithmic axes."""

from html import escape
from math import ceil, floor, log2

COLUMNS, WIDTH, HEIGHT = 3, 240, 150  # of a panel
LEFT, TOP, BETWEEN, BELOW = 50, 70, 50, 62
INK, FAINT, LINE = "#24292f", "#d8dee4", "#0969da"


def text(x, y, words, anchor="middle", size=12):
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" font-size="{size}" fill="{INK}">'
        f"{escape(words)}</text>"
    )


def line(points, colour, width=1):
    places = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{places}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def size_name(power):
    return f"{2 ** (power % 10)}{['', 'k', 'M', 'G'][power // 10]}"


def powers_around(values):
    """The exponents of at least two powers of two, between which all the values lie."""
    least = floor(log2(min(values)))
    return range(least, max(ceil(log2(max(values))), least + 1) + 1)


def panel(name, speedups, left, top, across, up):
    def place(bits, speedup):
        return (
            left + WIDTH * (log2(bits) - across[0]) / (len(across) - 1),
            top + HEIGHT * (up[-1] - log2(speedup)) / (len(up) - 1),
        )

    yield text(left, top - 10, name, "start", 14)
    for power in up:
        _, y = place(1, 2**power)
        yield line([(left, y), (left + WIDTH, y)], FAINT if power else INK)
        yield text(left - 6, y + 4, f"{2**power:g}x", "end")
    for power in across[::2]:
        yield text(place(2**power, 1)[0], top + HEIGHT + 16, size_name(power))
    points = [place(*point) for point in sorted(speedups.items())]
    yield line(points, LINE, 2)
    for x, y in points:
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{LINE}"/>'


def plot_speedups(title, speedups):
    """speedups maps each operation to a map from bits to its speed-up."""
    across = powers_around([bits for row in speedups.values() for bits in row])
    up = powers_around([0.5, *(value for row in speedups.values() for value in row.values())])
    width = COLUMNS * (WIDTH + BETWEEN) + 20
    height = TOP + ceil(len(speedups) / COLUMNS) * (HEIGHT + BELOW) - 10
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(LEFT, 28, title, "start", 16),
        text(width / 2, height - 12, "bits in an operand"),
    ]
    for index, (name, row) in enumerate(speedups.items()):
        down, along = divmod(index, COLUMNS)
        corner = LEFT + along * (WIDTH + BETWEEN), TOP + down * (HEIGHT + BELOW)
        parts += panel(name, row, *corner, across, up)
    return "\n".join([*parts, "</svg>\n"])
