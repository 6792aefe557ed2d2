"""What OpenAI's two APIs share in a call's options."""

import re
from collections.abc import Mapping
from typing import Any

from swarm_adapters.options import refuse

_ALWAYS_REASONS = re.compile(r"(o[134](-mini)?|gpt-5(-mini|-nano)?)(-\d{4}-\d\d-\d\d)?")


def check_sampling(model: str, settings: Mapping[str, Any]) -> None:
    temperature = settings.get("temperature")
    refuse(temperature is not None and temperature > 2, model, "a temperature above 2")
    if _ALWAYS_REASONS.fullmatch(model):
        refuse(temperature not in (None, 1), model, "a temperature, since it always reasons")
        refuse(settings.get("top_p") not in (None, 1), model, "top_p, since it always reasons")
