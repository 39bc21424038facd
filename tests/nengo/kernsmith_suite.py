"""Nengo's plug-in for pytest, without the one hook that pytest 9 refuses."""

from pytest_nengo import *  # noqa: F403

del pytest_report_collectionfinish  # noqa: F821
