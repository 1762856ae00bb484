"""The table and the chart."""

import os
import platform
from html import escape

from .harness import Bench, Cost, Row, duration

HEADER = "| Measure | audit | Beside | Result | Runs |\n|---|---|---|---|---|"


def line(r: Row) -> str:
    runs = r.ours.runs if isinstance(r.ours, Cost) else ""
    return f"| {r.measure} | {r.ours} | {r.peer}: {r.theirs} | {r.result} | {runs} |"


def footer(b: Bench) -> str:
    machine = f"{os.cpu_count()} cores ({platform.system()}, {platform.machine()})"
    return f"\nWall time and peak memory of the median run, on {machine}.\nPeers: {b.peers.versions()}."


def chart(rows: list[Row]) -> str:
    """Draw a pair of bars for each race, on a scale of its own."""
    races = [r for r in rows if isinstance(r.ours, Cost) and isinstance(r.theirs, Cost)]
    parts = ['<text x="12" y="24" font-weight="bold">Wall time, shorter is better (each pair has its own scale)</text>']
    for i, r in enumerate(races):
        top, longest = 44 + 50 * i, max(r.ours.seconds, r.theirs.seconds)
        parts.append(f'<text x="12" y="{top + 22}">{escape(r.measure)}</text>')
        for y, name, cost, fill in ((top, "audit", r.ours, "#0969da"), (top + 19, r.peer, r.theirs, "#afb8c1")):
            width = 380 * cost.seconds / longest
            parts.append(f'<rect x="220" y="{y}" width="{width:.1f}" height="16" rx="2" fill="{fill}"/>')
            parts.append(f'<text x="{226 + width:.1f}" y="{y + 13}">{name} {duration(cost.seconds)}</text>')
    font = 'font-family="sans-serif" font-size="13" fill="#1f2328"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 {46 + 50 * len(races)}" {font}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])
