"""The Markdown table printer."""

import pytest

from gepsink._markdown import Markup, code, heading, row


def test_only_numbers_align_right():
    assert heading(["Kernel"], ["Time"], ["Output"]) == (
        "| Kernel | Time | Output |\n| --- | ---: | --- |"
    )


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (96, "96"),
        ("_Z7mul_mat__q4 [?] < 5 & -1.5%", "_Z7mul_mat__q4 [?] < 5 & -1.5%"),
        ("operator|", r"operator\|"),
        ("a\\|b", r"a\\\|b"),
        ("two\r\nlines", "two lines"),
        ("f<int>(float*, int*)", r"f\<int>(float\*, int\*)"),
        ("__init__", r"__init\_\_"),
        ("[a](b) &lt; `c` ~d~", r"[a\](b) \&lt; \`c\` \~d~"),
        (code("gepsink<a|b>"), r"`gepsink<a\|b>`"),
        (code("`a"), "`` `a ``"),
        (Markup("`llc` time"), "`llc` time"),
    ],
)
def test_a_cell_stays_text_unless_it_is_markup(cell, shown):
    assert row([cell, "next"]) == f"| {shown} | next |"
