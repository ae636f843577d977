from tests.analysis.checks.fixtures import examine, gadget, write_log  # noqa: F401
