"""Who answers the spatial questions of a world or of one query."""

from typing import NamedTuple, Self

from ...common.errors import OutwitError
from ..space import Navigator, Sight
from ..space.checked import CheckedNavigator, CheckedSight
from .level import Level
from .navigating import MeshNavigator
from .seeing import WallSight


class Space(NamedTuple):
    """With no sight nothing is hidden, and with no navigator every way is straight."""

    level: Level | None = None
    sight: Sight | None = None
    navigator: Navigator | None = None

    @classmethod
    def of(cls, level: Level | None, sight: Sight | None = None, navigator: Navigator | None = None) -> Self:
        """A game's own sight or navigator takes the place of the level's."""
        if not (sight is None or isinstance(sight, Sight)):
            raise OutwitError(f"sight= takes an instance of your subclass of eqs.Sight, not {sight!r:.80}.")
        if not (navigator is None or isinstance(navigator, Navigator)):
            raise OutwitError(f"navigator= takes an instance of your subclass of eqs.Navigator, not {navigator!r:.80}.")
        if not (sight is None or isinstance(sight, WallSight | CheckedSight)):
            sight = CheckedSight(sight)
        if not (navigator is None or isinstance(navigator, MeshNavigator | CheckedNavigator)):
            navigator = CheckedNavigator(navigator)
        if level is None:
            return cls(None, sight, navigator)
        if not isinstance(level, Level):
            raise OutwitError(f"A level must be an eqs.Level, such as eqs.Level.load(path), not {level!r:.80}.")
        return cls(level, level.sight if sight is None else sight, level.navigator if navigator is None else navigator)
