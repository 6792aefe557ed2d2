"""Which symptoms make one finding, on cases that are written out by hand."""

from swarm_tck.judge.kinds import Kind
from swarm_tck.judge.symptoms import MISREAD, QUIRK, REFUSED
from swarm_tck.model.report import CaseResult, Violation
from swarm_tck.reporting.grouping import groups_in
from swarm_tck.reporting.titles import title_of

STOP = ("WIRE-07", str(Kind.STOP))
SCHEMA = ("TOOL-06", f"{Kind.TOOL_DEFINITION}: properties")


def violation(requirement, symptom, **more):
    return Violation(requirement=requirement, message="", symptom=symptom, turn=(0, 0), **more)


def groups(**failed):
    cases = [CaseResult(id=name, verdict="fail", violations=violations) for name, violations in failed.items()]
    return groups_in(cases + [CaseResult(id=f"passed/{number}", verdict="pass") for number in range(200)])


def test_two_symptoms_of_different_generated_scenarios_are_two_defects():
    generated = [violation(*STOP, scenario="first"), violation(*SCHEMA, scenario="second")]
    assert groups(stop=[violation(*STOP)], generated=generated) == [[STOP[1]], [SCHEMA[1]]]


def test_a_symptom_of_a_generated_scenario_joins_the_one_that_it_is_a_form_of():
    enum = ("TOOL-06", f"{Kind.TOOL_DEFINITION}: enum")
    generated = [violation(*STOP, scenario="first"), violation(*SCHEMA, scenario="first")]
    found = groups(stop=[violation(*STOP)], enum=[violation(*enum)], generated=generated)
    assert sorted(found) == [[enum[1], SCHEMA[1]], [STOP[1]]]


def test_an_error_in_a_generated_scenario_does_not_make_a_should_a_must():
    error, seen = f"{Kind.RAISED}: ParseError", "ParseError: not JSON"
    misread = f"{MISREAD}: at a raw line separator"
    found = groups(
        separator=[violation("STREAM-02", misread, seen=seen)],
        comment=[violation("STREAM-07", QUIRK + error, seen=seen)],
        generated=[violation("TOOL-01", error, seen=seen, scenario="first")],
    )
    assert found == [[misread, error], [QUIRK + error]]


def test_a_reworded_description_does_not_hide_a_refused_schema():
    reworded = violation("TOOL-06", "a tool's description is changed: its words differ")
    refused = violation("WIRE-02", f"{REFUSED}: `parameters` has no `additionalProperties`")
    both = {f"case_{number}": [reworded, refused] for number in range(20)}
    assert groups(alone=[reworded], **both) == [[reworded.symptom], [refused.symptom]]


def test_a_title_names_the_class_of_an_error_without_a_part_of_its_message():
    raised = violation("TOOL-01", f"{Kind.RAISED}: ParamValidationError Parameter validation failed Invalid")
    assert title_of(raised) == "A good reply gives an error: ParamValidationError"


def test_a_job_runner_that_runs_nothing_is_one_finding():
    def stuck(requirement, **more):
        return [violation(requirement, f"{requirement} is broken", **{"where": "after a wait", "seen": "fewer"} | more)]

    found = groups(one=stuck("JOB-01"), two=stuck("JOB-02"), other=stuck("JOB-06", where="the tools", seen="lookup"))
    assert found == [["JOB-01 is broken", "JOB-02 is broken"], ["JOB-06 is broken"]]


def test_two_common_symptoms_that_meet_in_one_case_are_two_defects():
    unpaired, missing = violation("TOOL-02", str(Kind.RESULT_PAIRING)), violation("WIRE-03", str(Kind.MESSAGE))
    batches = {f"batch_{number}": [unpaired] for number in range(30)}
    histories = {f"history_{number}": [missing] for number in range(20)}
    assert groups(both=[unpaired, missing], **batches, **histories) == [[unpaired.symptom], [missing.symptom]]
