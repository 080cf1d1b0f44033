"""The report as one page that needs no other file."""

import base64
import hashlib
import html
from collections.abc import Iterator
from pathlib import Path
from string import Template

from gepsink._project import summary
from gepsink._project.naming import full_name
from gepsink._project.records import Record
from gepsink._report import COLUMNS, printable

HERE = Path(__file__).parent
MOST_BARS = 20


def escape(text: str) -> str:
    return html.escape(printable(text))


def chart(report: summary.Summary) -> Iterator[str]:
    timed = [(it, ratio) for it in report.shown if (ratio := summary.gain(it))]
    if not timed:
        yield "<p>No plan here has a modelled time, so there is no chart.</p>"
        return
    order = "take most time" if report.shares else "gain most"
    some = f", for the {MOST_BARS} that {order}" * (len(timed) > MOST_BARS)
    yield f"<figure><figcaption>Modelled time as a share of stock's{some}."
    yield " Shorter is better.</figcaption>"
    full = max(1, *(ratio for _, ratio in timed[:MOST_BARS]))
    for record, ratio in timed[:MOST_BARS]:
        name = escape(report.names.of(record))
        yield f'<span title="{name}">{name}</span>'
        yield f"<span>{escape(record['target'])}</span>"
        yield f'<svg height="14" role="img" aria-label="{ratio:.3f}">'
        yield f'<rect class="stock" width="{1 / full:.1%}" height="14"/>'
        yield f'<rect width="{ratio / full:.1%}" height="14"/></svg>'
        yield f"<span>{ratio:.3f}</span>"
    yield "</figure>"


def row(report: summary.Summary, record: Record) -> Iterator[str]:
    name, source, *cells = map(escape, report.cells(record))
    in_the_way = escape("; ".join(summary.in_the_way(record)))
    before, after = record["before"], record["after"]
    # A column of figures sorts by the change.
    changes = [
        after[it] - before[it] if before and after else "" for it in COLUMNS.values()
    ]
    share = report.share(record)
    numbers = [None, None, *changes, summary.gain(record) or "", None]
    numbers.append("" if share is None else share)
    yield f'<tr><td class="name" title="{escape(full_name(record))}">{name}</td>'
    yield f'<td class="place" title="{escape(summary.place(record))}">{source}</td>'
    for cell, number in zip(cells, numbers, strict=False):
        if number is None:
            yield f"<td>{cell.replace('+', '+<wbr>')}</td>"
        else:
            yield f'<td data-number="{number}">{cell.replace("-&gt;", "&rarr;")}</td>'
    if record["obstacles"]:
        yield f'<td class="words"><details><summary>{in_the_way}</summary><ul>'
        for it in record["obstacles"]:
            shape = f" The array is {it['shape']}." if it["shape"] else ""
            said = f"{summary.place(it)}: {it['message']}.{shape}"
            yield f"<li>{escape(said)}</li>"
        yield "</ul></details></td></tr>"
    else:
        yield f'<td class="words">{in_the_way}</td></tr>'


def page(report: summary.Summary) -> str:
    script, titles = (HERE / "page.js").read_text(), [*report.titles, "In the way"]
    return Template((HERE / "page.html").read_text()).substitute(
        totals="".join(f"<p>{escape(line)}</p>" for line in report.totals()),
        chart="".join(chart(report)),
        titles="".join(f"<th><button>{title}</button></th>" for title in titles),
        rows="\n".join("".join(row(report, record)) for record in report.shown),
        script=script,
        # The browser runs no other script, whatever a name holds.
        digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
