"""Guards who lie in wait where this thief tends to go. After each game, call `habits.learn(heist.taken, START)`."""

from guards import RUN, TILE, glance, guard, steps
from rules import LEVEL, Heist

from outwit import bt, eqs, models

START, GEMS = LEVEL.find_markers("start")[0], LEVEL.find_markers("gem")
NEAREST = eqs.Query(eqs.Points("guarded"), eqs.PathCost("self").prefer_low())
SOONEST = eqs.TimeToCutOff(speed=6 * TILE, reach=TILE).prefer_low()
POST = eqs.Query(eqs.Points("guarded"), SOONEST, eqs.PathCost("self").within(0, 28 * TILE), fallback=NEAREST)


def check_the_gems(node: bt.Node) -> None:
    for gem in filter(node.agent.can_see, node.board["guarded"]):
        node.board["belief"].checked(gem, visited=gem not in node.board["gems"])
        if gem not in node.board["gems"]:
            node.world.board["guarded"] = [each for each in node.board["guarded"] if each != gem]


def lurker(query: eqs.Query = POST) -> bt.Node:
    pick = bt.RunQuery(query, into="post", claim=TILE, margin=1)
    return guard(steps("lurk", pick, bt.MoveTo("post", within=TILE, speed=RUN), glance()), check_the_gems)


def blank_habits() -> models.Habits:
    return models.Habits(GEMS, near=8 * TILE, once=True)


def expect(heist: Heist, habits: models.Habits) -> Heist:
    habits.begin(START)
    heist.world.board["belief"].expect(habits, pause=1)
    heist.world.board["belief"].saw(START)
    for agent in heist.guards:
        heist.world.replace_tree(agent, lurker)
    return heist
