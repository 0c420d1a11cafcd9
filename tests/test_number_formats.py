"""A cell reads as Excel shows it."""

import datetime

import pytest

from reread.formats.workbooks.cells import shown

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1.005, "0.00", "1.01"),
        (2.5, "0", "3"),
        (-0.001, "0.0", "0.0"),
        (1234567.891, "#,##0", "1,234,568"),
        (1234567.891, '0.0,,"M"', "1.2M"),
        (0.5, "#.##", ".5"),
        (1.5, "0.0#", "1.5"),
        (7, "000", "007"),
        (5551234, "000-0000", "555-1234"),
        (0.285, "0%", "29%"),
        (99999, "0.00E+00", "1.00E+05"),
        (0.285, "##0.0E+0", "285.0E-3"),
        (-1.25, "# ?/?", "-1 1/4"),
        (0.25, "?/8", "2/8"),
        (2, "# ??/??", "2"),
        (-12, ACCOUNTING, "$(12.00)"),
        (0, ACCOUNTING, "$-"),
        (3, "[$€-407] #,##0.00", "€ 3.00"),
        (3.5, 'General" kg"', "3.5 kg"),
        (1500, '[>=1000]0.0,"k";0', "1.5k"),
        (datetime.time(21, 5), "h:mm AM/PM", "9:05 PM"),
        (datetime.timedelta(hours=30, seconds=1), "[h]:mm:ss", "30:00:01"),
        (0.001, "mm:ss.0", "01:26.4"),
        (0.5, "d-mmm", "0.5"),
        (1.5, "?/", "1.5"),
        (float("inf"), "0", "inf"),
    ],
)
def test_a_value_under_a_format(value, number_format, text):
    assert shown(value, number_format).text == text
