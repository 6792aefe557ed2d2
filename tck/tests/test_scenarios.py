"""The built-in scenarios, and the table that their checks are attributed by."""

from swarm_tck.cases import calls, conversations
from swarm_tck.cases.features import media, options, output, provider_tools
from swarm_tck.judge.attribution import TABLE
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.profiles import profile_for
from swarm_tck.spec import REQUIREMENTS
from swarm_tck.suites.conversations import ConversationSuite

PROFILE = profile_for("openai-chat")
BUILT_IN = conversations.scenarios(PROFILE) + calls.scenarios(PROFILE)
BUILT_IN += [each for area in (media, options, output, provider_tools) for each in area.scenarios(PROFILE)]
WANTED = {each.id for each in REQUIREMENTS.values() if each.area in ConversationSuite.areas}


def test_ids_are_unique_and_short_and_each_case_says_what_it_is_about():
    assert len({scenario.id for scenario in BUILT_IN}) == len(BUILT_IN)
    assert [each.id for each in BUILT_IN if len(each.id) > 40 or not each.about or not each.covers] == []


def test_each_requirement_has_a_case():
    assert {requirement for scenario in BUILT_IN for requirement in scenario.covers} == WANTED - {"OPTION-05"}
    assert "OPTION-05" in options.scenarios(profile_for("anthropic-messages"))[-1].covers  # OpenAI has no cache marks.


def test_each_requirement_and_each_situation_has_a_row():
    assert {each for rows in TABLE.values() for ids in rows.values() for each in ids.split()} == WANTED
    # The last turn only tells one symptom from another.
    assert {when for rows in TABLE.values() for when in rows if when} == set(When) - {When.LAST_TURN}


def test_no_mismatch_goes_without_a_requirement():
    # A request with an illegal history has broken one of the provider's rules too, which has a row of its own.
    assert [kind for kind in Kind if list(TABLE[kind])[-1] is not None] == [Kind.ILLEGAL_HISTORY]
