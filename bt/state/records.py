"""The engine's own classes that a save may hold, by the names that they have there.

Those names and the names of their fields are part of the format, so a change needs an upgrade.
"""

import dataclasses
from typing import Any

from ... import eqs, models
from ...eqs.parts.contexts import Facts, Given
from ...eqs.parts.measures.base import Filter, Preference
from ..core.tickets import Ticket
from ..systems.asking import WaitingQuery
from ..systems.awareness import Meter
from ..systems.claims import Claim
from ..systems.crossings import Crossing, Takeover
from ..systems.events import Delivery, WaitingNoise
from ..systems.moves import Move
from ..systems.orders import Order
from ..systems.perception import Sensed
from ..systems.pursuits import Track
from ..systems.queue import WaitingTurn
from ..systems.replans import Replan
from ..systems.senses import Event, Memory, Senses
from ..systems.stages import Passage, Stage

_INTERNAL: dict[str, Any] = {
    "Claim": Claim,
    "Delivery": Delivery,
    "Facts": Facts,
    "Filter": Filter,
    "Given": Given,
    "Meter": Meter,
    "Move": Move,
    "Passage": Passage,
    "Preference": Preference,
    "Replan": Replan,
    "Sensed": Sensed,
    "Stage": Stage,
    "Takeover": Takeover,
    "Ticket": Ticket,
    "Track": Track,
    "WaitingNoise": WaitingNoise,
    "WaitingQuery": WaitingQuery,
    "WaitingTurn": WaitingTurn,
}
_PUBLIC = [Crossing, Event, Memory, Order, Senses, eqs.Context, models.Habits]
_PUBLIC += [kind for name in eqs.__all__ if dataclasses.is_dataclass(kind := getattr(eqs, name))]

RECORDS = {f"outwit.{name}": kind for name, kind in (_INTERNAL | {each.__name__: each for each in _PUBLIC}).items()}
NAMES = {kind: name for name, kind in RECORDS.items()}
SYSTEMS: dict[type, Any] = {}
"""Our systems that a game adds. Each lists here how a load makes it, from a world and a name, before it has state."""


def field_names(kind: Any) -> dict[str, str]:
    """The attribute behind each of a dataclass's or a named tuple's fields. Ours are saved without underscores."""
    names = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else kind._fields
    return {name.lstrip("_") if kind in NAMES else name: name for name in names}
