"""The valley, in words."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Area:
    place: str
    view: str
    ending: str
    """The action that leaves the valley from here."""
    key: str
    """The item that the ending needs, which always lies in another area."""
    hint: str
    wish: str
    farewell: str

    @property
    def journey(self) -> str:
        return f"go to {self.place}"


TOWN = "the town"
TOWN_VIEW = "The shutters of the town are all closed. Three roads leave the square."
RETURN = "go back to the town"
OPENING = "Everyone else has left the valley, and you mean to be gone by nightfall. A magpie lands on your shoulder."
NIGHTFALL = "Night falls, and you are still in the valley."

AREAS = {
    "river": Area(
        place="the river",
        view="The river runs brown and quick. A boat knocks against the jetty.",
        ending="row down the river",
        key="the oar",
        hint="With an oar, you could row away.",
        wish="You have always wanted to see where the river meets the sea.",
        farewell="You push off, and the current takes the boat. By morning the air tastes of salt.",
    ),
    "mountains": Area(
        place="the mountains",
        view="The mountain path stops at a cliff. Above it you can see the pass.",
        ending="climb over the pass",
        key="the rope",
        hint="With a rope, you could climb up.",
        wish="You have always wanted to see what lies beyond the mountains.",
        farewell="The rope holds. From the top you see a country that is on none of your maps.",
    ),
    "fields": Area(
        place="the fields",
        view="The barley in the fields stands uncut. A grey mare watches you over a gate.",
        ending="ride across the plain",
        key="the saddle",
        hint="With a saddle, you could ride away.",
        wish="You have always wanted to see the city beyond the fields.",
        farewell="The mare needs no urging. At dusk the lamps of the city rise out of the plain.",
    ),
}

JUNK = ("the cracked teapot", "the odd boot", "the rusty bell")


def taking(item: str) -> str:
    return f"take {item}"
