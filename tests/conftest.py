"""Settings of a whole run. With `SDTREF_NO_SKIPS=1`, one in which any test was skipped fails."""

import gc
import os

import pytest

# The workers already fill the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_finish() -> None:
    # Otherwise every full collection of garbage walks all the tests and their parameters.
    gc.freeze()


def pytest_sessionfinish(session: pytest.Session) -> None:
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("SDTREF_NO_SKIPS") == "1" and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nFAILED: tests were skipped, and SDTREF_NO_SKIPS=1 allows none.")
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
