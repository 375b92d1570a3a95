"""Draws the results of a race as SVG, with a bar for each tool on each workload's own scale."""

from itertools import groupby

WIDTH, BARS_START, BARS_WIDTH, ROW = 680, 180, 400, 20
OURS, OTHERS = "#4353d8", "#aab2c0"
SHOWN = ("plan", "edit", "build", "heavy", "python", "shop-build")


def chart(results):
    shapes, y = [], 8
    for workload, group in groupby(results, key=lambda result: result["workload"]):
        rows = sorted(group, key=lambda result: result["seconds"])
        if len(rows) < 2 or workload not in SHOWN:
            continue
        shapes.append(f'<text x="12" y="{y + 14}" font-weight="bold">{workload}</text>')
        for row in rows:
            width = max(1, round(BARS_WIDTH * row["seconds"] / rows[-1]["seconds"]))
            colour = OURS if row["tool"] in ("interlace", "with-daemon") else OTHERS
            shapes.append(
                f'<text x="{BARS_START - 8}" y="{y + 14}" text-anchor="end">{row["tool"]}</text>'
                f'<rect x="{BARS_START}" y="{y + 3}" width="{width}" height="14" fill="{colour}"/>'
                f'<text x="{BARS_START + width + 6}" y="{y + 14}">{row["seconds"]:.3g} s</text>'
            )
            y += ROW
        y += ROW // 2
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" fill="#1c2230"'
        ' font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="#fff"/>'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
