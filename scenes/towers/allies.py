"""The kinds of companion. They share a body, the gold, the spot queries and the moment that they enter."""

import dataclasses
import functools
import math
import random
from collections.abc import Iterator

from ... import bt, eqs
from ...bt.plans import companion
from . import lists, pieces
from .rules import Rules
from .state import PLAYER

HORIZON = 11.0
WORK_PER_SECOND = 1800
FOLLOW_WITHIN = 4.0


def tuning(rate: int, looks_ahead: bool, likeness: float) -> companion.Settings:
    """For a game of `rate` steps a second."""
    return companion.Settings(
        unblock=0.9,
        help=0.002,
        parallel=0.002,
        experiment=0.002,
        learning_rate=0.5,
        untried_share=0.4,
        drift=1,
        likeness=likeness,
        protect_above=0.25,
        pause=rate,
        horizon=HORIZON if looks_ahead else 0,
        stride=1.0,
        budget=math.ceil(WORK_PER_SECOND / rate),
        candidates=2,
        routines=2,
        longest_routine=2,
        follow=False,
        smallest_region=5,
        enter_after=10,
        adopt_after=math.ceil(rate / 2),
    )


@functools.cache
def spot_queries() -> dict[str, eqs.Query]:
    spots, near = eqs.Points("spots"), eqs.Distance("self").prefer_low(weight=0.5)
    central = eqs.Distance([(x, pieces.BASE[1]) for x in range(0, round(pieces.BOUNDS[2]), 3)]).prefer_low()
    queries: dict[str, eqs.Query] = dict.fromkeys(pieces.ACTIONS, eqs.Query(spots, near, name="nearest"))
    queries["tower"] = queries["upgrade"] = eqs.Query(spots, central, near, name="between the lanes")
    queries["wall"] = eqs.Query(spots, eqs.Distance("base").prefer_low(), name="last line")
    queries["fight"] = eqs.Query(spots, eqs.Distance("base").prefer_low(), name="foremost enemy")
    return queries


def follow_the_player(node: bt.Node) -> None:
    field, player = Rules.of(node.world).field, node.board[PLAYER]
    leader = player if player is not None and node.agent.distance_to(player) > FOLLOW_WITHIN else node.agent
    field.walk(node.agent.name, leader.position)


class Simple(bt.Node):
    """Whenever it is free, does the first of its ideas that is possible. It fails if none is."""

    saved = ("rng",)

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.rng = random.Random(seed)

    def ideas(self, party: companion.Party) -> Iterator[tuple[str, companion.Region]]:
        raise NotImplementedError

    def update(self) -> bt.Status:
        party, name = Rules.of(self.world).party, self.agent.name
        if party.game.doing(name):
            return bt.Status.RUNNING
        refused: list[eqs.Option] = []
        for action, region in self.ideas(party):
            if spot := party.spot(name, action, region):
                party.game.perform(name, action, spot)
                options = (*refused, eqs.Option(f"{action} in {region}", 1.0, position=spot))
                self.agent.decisions["companion"] = eqs.Decision(name, options, len(refused), "the first possible")
                return bt.Status.RUNNING
            refused.append(eqs.Option(f"{action} in {region}", None, ruled_out="not possible"))
        return bt.Status.FAILURE


class Random(Simple):
    """Any possible action, in any region."""

    saved = ()

    def ideas(self, party: companion.Party) -> Iterator[tuple[str, companion.Region]]:
        regions = party.trace.regions
        for action in self.rng.sample(pieces.ACTIONS, len(pieces.ACTIONS)):
            yield from ((action, region) for region in self.rng.sample(regions, len(regions)))


class Mimic(Simple):
    """The predicted action, as near to the predicted region as it can; failing that, the player's commonest."""

    saved = ()

    def ideas(self, party: companion.Party) -> Iterator[tuple[str, companion.Region]]:
        if prediction := party.predict():
            centre = prediction.region.centre
            regions = sorted(party.trace.regions, key=lambda region: math.dist(region.centre, centre))
            for action in dict.fromkeys([prediction.action, *dict(party.trace.counts.most_common())]):
                yield from ((action, region) for region in regions)


class Listed(bt.Node):
    """Follows a fixed list. A board key with the name of one of its orders takes that one's place."""

    saved = ("last",)

    def __init__(self, orders: lists.Orders) -> None:
        super().__init__("Follow the list")
        self.orders, self.last = orders, ""

    def update(self) -> bt.Status:
        rules, name = Rules.of(self.world), self.agent.name
        if rules.field.doing(name):
            return bt.Status.RUNNING
        changes = {key: self.board[key] for key in vars(self.orders) if key in self.board}
        orders, reserve = dataclasses.replace(self.orders, **changes), rules.party.reserve.get("gold", 0)
        self.last, spot = lists.choose(orders, rules.field, name, self.last, reserve)
        rules.field.perform(name, self.last, spot)
        chosen = eqs.Option(self.last, 1.0, position=spot)
        self.agent.decisions["companion"] = eqs.Decision(name, (chosen,), 0, "the first rule that applies")
        return bt.Status.RUNNING


SCRIPTS = {"random": Random, "mimic": Mimic}
LISTS = {"thrifty": lists.THRIFTY, "best-list": lists.BEST}


def ally(kind: str, name: str, seed: int) -> bt.Node:
    if kind in LISTS:
        return Listed(LISTS[kind])
    default = bt.Do(follow_the_player)
    if kind == "complementary":
        return companion.tree(name, default=default)
    return bt.Selector(kind, memory=False, children=[SCRIPTS[kind](seed), default])
