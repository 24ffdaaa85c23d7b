"""What the classes, tags and properties in a file mean, once its designer has switched them on."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from shapely.geometry.base import BaseGeometry

from ....common.checks import finite
from ....common.errors import OutwitError

SWITCH = "outwit"
AREA, COVER, DOOR, LINK = ROLES = ("area", "cover", "door", "link")
_LINK_KINDS = ("ladder", "stairs", "jump", "drop", "teleporter", "teleport")
# A layer's other properties say nothing of the things in it.
_HANDED_DOWN = ("cost", "speed", "kind", "restricted", "height", "blocks", "key", "locked", "open", "seconds",
                "oneway", "tofloor", "width", "floor")  # fmt: skip


def folded(name: Any) -> str:
    """One spelling for "one_way", "oneWay" and "One way"."""
    return re.sub(r"[\s_-]", "", str(name)).casefold()


def is_switched_on(forced: bool | None, properties: Mapping[str, Any]) -> bool:
    if forced is not None:
        return forced
    return any(folded(name) == SWITCH and (value is True or value == "true") for name, value in properties.items())


@dataclass(frozen=True)
class Traits:
    """Of an object, a tile, an IntGrid value or a layer. Without a role it is what it would be unswitched."""

    role: str | None = None
    kind: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)
    """Those that are set, by their folded names."""

    def inner(
        self, kind: str, tags: Iterable[str], properties: Mapping[str, Any], unnamed: str | None = None
    ) -> "Traits":
        """The traits of something inside this layer, which gives it its defaults.

        Args:
            unnamed: For tiles and layers, the kind of one that has no class. A `cost` makes these areas, which
                would be rash for an object: it may be a thing for sale.
        """
        own = {folded(name): value for name, value in properties.items() if value is not None and value != ""}
        labels = [folded(each) for each in (kind, *sorted(tags))]
        role = next((each if each in ROLES else LINK for each in labels if each in ROLES + _LINK_KINDS), None)
        if role is None and unnamed is not None and "cost" in own:
            role = self.role or AREA
        if role is None and self.role is None:
            return Traits(None, "", self._handed_down(("floor",)) | own)
        is_alike = role in (None, self.role)
        if role == LINK:
            kind = next((each for each in labels if each in _LINK_KINDS), kind)
        # A tile's class may be about anything, so it names a kind only if that tile asks for its role.
        if folded(kind) in ROLES or (role is None and unnamed is not None):
            kind = ""
        handed = self._handed_down(_HANDED_DOWN if is_alike else ("floor",))
        return Traits(role or self.role, kind or (self.kind if is_alike else "") or unnamed or "", handed | own)

    def _handed_down(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.properties[name] for name in names if name in self.properties}

    def number(self, name: str, default: Any = None) -> Any:
        """Text is read as a number, since a new property in Tiled is text, and that is how to write "inf"."""
        if (value := self.properties.get(folded(name))) is None:
            return default
        try:
            if not isinstance(value, bool):
                return float(value)
        except (TypeError, ValueError):
            pass
        raise OutwitError(f'Its "{name}" is {value!r:.40}. Make it a number.')

    def flag(self, name: str, default: bool = False) -> bool:
        value = self.properties.get(folded(name), default)
        if (word := str(value).casefold()) not in ("true", "false", "1", "0"):
            raise OutwitError(f'Its "{name}" is {value!r:.40}. Make it true or false.')
        return word in ("true", "1")

    def height(self, name: str = "floor") -> float | None:
        height = self.number(name)
        return None if height is None else finite(height, f'Its "{name}"')


class Patch(NamedTuple):
    """The cells of a layer that have the same role and traits."""

    label: str
    """What an error calls them."""
    traits: Traits
    shape: BaseGeometry
