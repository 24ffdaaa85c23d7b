import functools
import math

import pytest
from playing import run

from outwit import bt
from outwit.bt.plans import ranking
from outwit.common import OutwitError

RANKER = ranking.Ranker(ranking.Pool("coin", reward=1))
LOOTING = functools.partial(ranking.Looting, ranker=RANKER, reach=0.5)
POWER_UPS = functools.partial(ranking.PowerUps, foes="orc", near=2, far=9)
NOT_NEGATIVE, ABOVE_ZERO, SHARE = ([0, 7.5], [-1]), ([0.1], [0]), ([0, 1], [-0.1, 1.1])
RANGES = [
    *((ranking.Personality, stat, SHARE) for stat in ("aggression", "courage", "greed", "wariness", "spite")),
    (ranking.Personality, "forgives_in", ABOVE_ZERO),
    (functools.partial(ranking.Pool, "coin", reward=1), "standoff", NOT_NEGATIVE),
    (functools.partial(ranking.Danger, 1), "radius", ([-1, 0], [])),
    (functools.partial(ranking.Danger, 1, "orc"), "radius", ABOVE_ZERO),
    (functools.partial(ranking.Danger, 1), "guard_share", NOT_NEGATIVE),
    (ranking.Culling, "worth", NOT_NEGATIVE),
    (functools.partial(ranking.Culling, 1), "bearable", ([0, 2.0], [-1, 0.5])),
    (functools.partial(ranking.Contested, 1, "orc"), "chance", SHARE),
    (LOOTING, "reach", ABOVE_ZERO),
    *((LOOTING, name, NOT_NEGATIVE) for name in ("detour", "scatter")),
    (POWER_UPS, "near", ABOVE_ZERO),
    (POWER_UPS, "far", ([2], [1.9])),
    (POWER_UPS, "mob", ([1], [0, 1.5])),
    *((POWER_UPS, name, SHARE) for name in ("hurt", "critical")),
    *((POWER_UPS, name, NOT_NEGATIVE) for name in ("worth", "income")),
]


@pytest.mark.parametrize(("make", "name", "values"), RANGES)
def test_each_setting_has_its_range(make, name, values):
    good, bad = values
    assert [getattr(make(**{name: value}), name) for value in good] == good
    for value in (*bad, math.nan, math.inf, "1", None):
        with pytest.raises(OutwitError, match=name):
            make(**{name: value})


@pytest.mark.parametrize("term", [lambda: 1, lambda coins: 1, lambda me, coins, extra: 1, None])
@pytest.mark.parametrize(
    "make",
    [
        lambda term: ranking.Pool("coin", reward=term),
        lambda term: ranking.Pool("coin", reward=1, where=term),
        ranking.Danger,
        lambda term: ranking.Contested(term, "orc"),
    ],
)
def test_a_term_with_the_wrong_signature_is_refused_at_once(make, term):
    with pytest.raises(OutwitError, match=r"function \(me, targets\)"):
        make(term)


def looter():
    looting = LOOTING(take=lambda agent, coin: agent.world.despawn(coin), detour=1)
    return ranking.Plans(RANKER, {"coin": ranking.collect(looting)})


def informed():
    return bt.Sequence("s", False, [ranking.KeepUp("coin"), looter()])


@pytest.mark.parametrize("on_world", [False, True])
@pytest.mark.parametrize("known", [True, ["fireball"], {}, {"exit": (1, 2)}])
def test_a_games_own_key_called_known_is_harmless_without_keep_up_and_an_error_with_it(known, on_world):
    world, before = bt.World(), repr(known)
    agent, coin = world.spawn(looter), world.add(at=(2, 0), tags=["coin"])
    (world if on_world else agent).board.update(known=known, heard_at="the inn")
    ranking.announce(coin, [agent])
    ranking.announce(coin, [], by=agent)
    run(world, 3)
    assert (coin.alive, repr(agent.board["known"]), agent.board["heard_at"]) == (False, before, "the inn")
    world.replace_tree(agent, informed)
    with pytest.raises(bt.NodeError, match='KeepUp needs the board key "known"'):
        world.step(0.1)


def test_writing_over_what_keep_up_knows_is_an_error():
    world = bt.World()
    agent = world.spawn(informed)
    world.step(0.1)
    agent.board["known"] = ["fireball"]
    with pytest.raises(bt.NodeError, match='KeepUp needs the board key "known"'):
        world.step(0.1)
