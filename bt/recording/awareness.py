"""What agents are aware of, for recordings and the overlay."""

from collections.abc import Iterable
from typing import Any

from ..systems.awareness import Reading
from ..world import Agent, engine_of

# In a battle each agent may be aware of hundreds.
_MOST_READINGS = 8


def readings_of(agent: Agent) -> list[Reading]:
    """The highest first."""
    return engine_of(agent.world).sensing.perceptions[agent.id].readings()[:_MOST_READINGS]


def describe_awareness(agents: Iterable[Agent]) -> dict[str, list[Any]]:
    """By id, for those who are aware of anything."""
    return {str(agent.id): list(map(_row, readings)) for agent in agents if (readings := readings_of(agent))}


def _row(reading: Reading) -> list[Any]:
    target = None if reading.target is None else reading.target.id
    return [target, round(reading.value, 3), reading.rank, [float(f"{each:.7g}") for each in reading.place]]
