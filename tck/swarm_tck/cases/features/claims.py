"""The same request is a test of sending at one provider, and of refusing at another."""

from swarm_tck.model.scenario import Scenario
from swarm_tck.oracle import expect
from swarm_tck.profiles.base import Profile


def claimed_at(profile: Profile, scenario: Scenario) -> Scenario:
    """Where the provider refuses one of its requests, the case can only show that the gateway raises."""
    for turn in (turn for run in expect(scenario, profile) for turn in run.turns):
        if refusal := profile.support.refusal_of(turn.request, profile.model):
            about = f"{scenario.about}; {profile.name} can't take {refusal.text}"
            return scenario.model_copy(
                update={"about": about, "covers": ["MEDIA-03" if refusal.is_about_media else "OPTION-04"]}
            )
    return scenario
