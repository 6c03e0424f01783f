"""A pytest plugin that reports each test. It is copied next to the request, and found as an entry point."""

import json
import os
import time

import pytest

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
with open(os.path.join(FOLDER, "request.json"), encoding="utf-8") as source:
    REQUEST = json.load(source)
WANTED = REQUEST.get("files")
MEASURED = [path for path in REQUEST["coverageOf"] if path.endswith(".py")]
NO_TESTS = 5


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    """Runs before any of the project's code. A pytest that a test starts finds the environment already left."""
    if leave_environment():
        early_config.pluginmanager.register(Reporter(early_config), "autobuild-reporter")
        early_config.pluginmanager.register(Filter(), "autobuild-filter")


def pytest_configure(config):
    """pytest-xdist collects in its workers."""
    if getattr(config, "workerinput", {}).get("autobuild"):
        config.pluginmanager.register(Filter(), "autobuild-filter")


def leave_environment():
    was_hooked = FOLDER in os.environ.get("PYTHONPATH", "")
    for name, prefix in REQUEST["prefixes"].items():
        separator = ":" if name.endswith("PATH") else " "
        padded = separator + os.environ.get(name, "") + separator
        if separator + prefix + separator in padded:
            os.environ[name] = padded.replace(separator + prefix, "")[1:-1]
            if not os.environ[name]:
                del os.environ[name]
    return was_hooked


def new_path(kind, extension):
    return os.path.join(FOLDER, "%s.%d-%d.%s" % (kind, time.monotonic_ns(), os.getpid(), extension))


class Filter:
    def pytest_ignore_collect(self, collection_path):
        path = str(collection_path)
        if WANTED is None or collection_path.name == "__init__.py":
            return None
        is_needed = any(wanted == path or wanted.startswith(path + os.sep) for wanted in WANTED)
        return None if is_needed else True

    def pytest_collection_modifyitems(self, items):
        """Files named on the command line are never offered to the hook above."""
        if WANTED is not None:
            items[:] = [item for item in items if str(item.path) in WANTED]


class Reporter:
    def __init__(self, config):
        self.config = config
        self.descriptor = os.open(new_path("pytest", "report"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.outcomes = {}
        self.was_cut_short = False
        self.record("start", filtered=WANTED is not None)
        self.coverage = Measurement(config) if MEASURED else None

    # Tests may replace these two.
    def record(self, event, write=os.write, dumps=json.dumps, **details):
        write(self.descriptor, (dumps(dict(details, event=event)) + "\n").encode())

    def place(self, node_id):
        base, bracket, parameters = node_id.partition("[") if "::" in node_id.partition("[")[0] else (node_id, "", "")
        file, *name = base.split("::")
        if name:
            name[-1] += bracket + parameters
        return {"file": os.path.join(str(self.config.rootpath), file), "name": name}

    def pytest_sessionstart(self):
        self.config.option.continue_on_collection_errors = True
        # Part of a suite cannot reach the threshold of the whole.
        if WANTED is not None and self.config.pluginmanager.has_plugin("_cov"):
            self.config.pluginmanager.get_plugin("_cov").options.cov_fail_under = 0

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node):
        node.workerinput["autobuild"] = True

    def pytest_collectstart(self, collector):
        if isinstance(collector, pytest.File):
            self.record("begin", id=collector.nodeid, **self.place(collector.nodeid))

    def pytest_collectreport(self, report):
        self.record("finish", id=report.nodeid)
        if report.failed:
            self.record("test", status="failed", message=report.longreprtext, **self.place(report.nodeid))

    def pytest_runtest_logstart(self, nodeid):
        self.record("begin", id=nodeid, **self.place(nodeid))

    def pytest_runtest_logreport(self, report):
        """Setup, call and teardown each report, and the worst of them is the test's result."""
        outcome = self.outcomes.setdefault(report.nodeid, {"status": "skipped"})
        if report.failed and outcome["status"] != "failed":
            outcome.update(status="failed", message=describe(report))
        elif report.passed and report.when == "call" and outcome["status"] != "failed":
            outcome["status"] = "passed"

    def pytest_runtest_logfinish(self, nodeid, location):
        line = None if location[1] is None else location[1] + 1
        outcome = self.outcomes.pop(nodeid, {"status": "skipped"})
        self.record("test", id=nodeid, line=line, **self.place(nodeid), **outcome)

    def pytest_keyboard_interrupt(self, excinfo):
        """Also called for `pytest.exit`, which can end a run early with any exit code."""
        self.was_cut_short = not excinfo.errisinstance(pytest.Session.Interrupted)

    def pytest_sessionfinish(self, session):
        if WANTED is not None and session.exitstatus == NO_TESTS:
            session.exitstatus = 0

    def pytest_unconfigure(self):
        if self.coverage:
            self.coverage.save()
        if not self.was_cut_short:
            self.record("end")


def describe(report):
    """The failure comes first, since a long traceback is cut in the middle."""
    crash = getattr(report.longrepr, "reprcrash", None)
    if not crash:
        return report.longreprtext
    places = [entry.reprfileloc for entry in report.longrepr.reprtraceback.reprentries if getattr(entry, "reprfileloc", None)]
    frames = ["    at %s:%s" % (place.path, place.lineno) for place in reversed(places or [crash])]
    return "\n".join([crash.message] + frames)


class Measurement:
    """Only one coverage.py can trace at a time, so when the project runs its own, we read that one."""

    def __init__(self, config):
        self.config = config
        self.cwd = os.getcwd()
        self.own = None
        try:
            import coverage
        except ImportError:
            self.running = None
            return
        self.running = coverage.Coverage.current()
        if not self.running and not getattr(config.known_args_namespace, "cov_source", None):
            self.own = coverage.Coverage(data_file=None, config_file=False, branch=True, include=[escape(path) for path in MEASURED])
            self.own.set_option("run:disable_warnings", ["no-data-collected"])
            self.own.start()

    def save(self):
        if self.own:
            self.own.stop()
        plugin = self.config.pluginmanager.get_plugin("_cov")
        controller = getattr(plugin, "cov_controller", None)
        measured = controller.cov if controller else self.own or self.running
        if not measured:
            return advise("pytest needs coverage.py. Run: pip install coverage")
        if not controller and self.config.pluginmanager.has_plugin("dsession"):
            return advise("Under pytest-xdist, coverage needs pytest-cov. Install it, and add --cov to the command.")
        report = new_path("python", "json")
        try:
            measured.json_report(morfs=MEASURED, outfile=report, ignore_errors=True, pretty_print=False)
        except Exception:  # The project leaves all these files out, or none of them parses.
            return
        with open(report, encoding="utf-8") as file:
            write_coverage("python", cwd=self.cwd, files=json.load(file)["files"])


def escape(path):
    return path.replace("[", "?").replace("]", "?")


def advise(advice):
    write_coverage("unavailable", language="python", advice=advice)


def write_coverage(kind, **content):
    with open(new_path(kind, "coverage"), "w", encoding="utf-8") as file:
        json.dump(content, file)
