"""Runs the kit on a subject in this process, without pytest's plugin in between."""

import os
import shutil
from contextlib import closing
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

import pytest

from swarm_runtime import Usage
from swarm_runtime.gateway import GATEWAY_METHODS
from swarm_tck.reporting.explaining import explain
from swarm_tck.reporting.scores import subject_report
from swarm_tck.subjects.registry import load_subject
from swarm_tck.suites import suite_for
from swarm_tck.suites.base import Settings

ROOT = Path(__file__).parents[2]

# In CI a missing Redis fails these tests instead.
needs_redis = pytest.mark.skipif(
    not shutil.which("redis-server") and not os.environ.get("CI"), reason="redis-server is not on PATH"
)


def bundled(name):
    return load_subject(name, ROOT)


def report_on(subject, *patterns, covering=None, **settings):
    """Run the cases whose ids match a pattern and that cover a requirement; by default, all."""
    with closing(suite_for(subject, Settings(**settings))) as suite:
        return _report(suite, patterns, covering)


def explained(subject, *patterns, **settings):
    """The same, with each finding shrunk as at the end of a pytest run."""
    with closing(suite_for(subject, Settings(**settings))) as suite:
        report = _report(suite, patterns, None)
        for finding in report.findings:
            finding.rerun = f"pytest --swarm-case {finding.example.case}"
        explain(suite, report, "pytest")
        return report


def _report(suite, patterns, covering):
    chosen = [
        case
        for case in suite.cases
        if any(fnmatch(case.id, pattern) for pattern in patterns or ["*"]) and covering in (None, *case.covers)
    ]
    assert chosen
    return subject_report(suite, {case.id: suite.run(case) for case in chosen}, suite.unsupported)


def ids_with(verdict, report):
    return {requirement.id for requirement in report.requirements if requirement.verdict == verdict}


def violations(report):
    return [f"{case.id}: {each.requirement} {each.message}" for case in report.cases for each in case.violations]


def in_totals(reply):
    """Leave out the detailed counts of tokens, which the kit makes up where a script gives none."""
    return replace(reply, usage=Usage(reply.usage.input_tokens, reply.usage.output_tokens)) if reply.usage else reply


def sampled(parameters, one_in, name=str):
    """Mark all but a fixed sample as thorough, which keeps the usual run short."""
    chosen = []
    for at, each in enumerate(parameters):
        values = each if type(each) is tuple else (each,)
        chosen.append(pytest.param(*values, id=name(each), marks=[pytest.mark.thorough] if at % one_in else []))
    return chosen


def in_two_ways(subject, ways):
    """A gateway with only these of its methods."""

    def build(endpoint):
        gateway = subject.build(endpoint)
        vars(gateway).update({name: None for name in GATEWAY_METHODS if name not in ways})
        return gateway

    return replace(subject, build=build)
