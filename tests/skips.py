"""A pytest plugin: the mark `needs`, and the option --no-skips."""

import platform

import pytest

from tests.programs import require


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        require(*mark.args)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _unskipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _unskipped((yield), collector.config)


def _unskipped(report, config):
    if report.skipped and config.getoption("no_skips") and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2]
        # The one lack that no installation mends.
        if not ("x86" in reason and platform.machine() in ("aarch64", "arm64")):
            report.outcome, report.longrepr = "failed", f"{reason}, but --no-skips is given"
    return report
