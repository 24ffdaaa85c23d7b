"""The guards: all the AI of the game. They know of the thief only what they have seen, heard or been told."""

from collections.abc import Callable

from outwit import bt, eqs

TILE = 32
THIEF_SPEED, CROUCHING = 4 * TILE, 20

DIAL = eqs.Param("difficulty").levels(easy=0, normal=0.5, hard=1)
WALK, JOG, RUN = (DIAL.between(slow * TILE, fast * TILE) for slow, fast in [(1.5, 2.1), (2, 2.8), (2.6, 3.6)])

CLUE = bt.LastKnown("player")
AMBUSH = eqs.Query(
    eqs.ReachableGrid(around="belief", radius=7 * TILE, spacing=2 * TILE),
    eqs.Distance("belief").within(3 * TILE, 8 * TILE),
    eqs.TimeToCutOff(speed=RUN, reach=2 * TILE).prefer_low(),
)
LOOKOUT = eqs.Query(
    eqs.LikelyPlaces(),
    eqs.Reveals(range=4 * TILE).prefer_high(curve="sqrt"),
    eqs.PathCost("self").within(2 * TILE, 99 * TILE).prefer_low(weight=2, bounds=(0, 50 * TILE)),
    fallback=AMBUSH,  # when the others have claimed every likely place
)
GLANCE = eqs.Query(
    eqs.Ring(radius=2 * TILE, count=12),
    eqs.LineOfSight("self").require(True),
    eqs.Facing("self").prefer_near(0),
    eqs.ChanceNear(radius=2 * TILE).prefer_high(weight=0.5),
)


def visibility(guard: bt.Agent, thief: bt.Entity) -> float:
    return (1 if thief.board["in_light"] else 0.7) * (0.7 if thief.world.stance_of(thief) else 1)


SENSES = bt.Senses(
    sight=DIAL.between(6 * TILE, 9 * TILE),
    fov=1.5,
    peripheral=2.6,
    near=TILE,
    detection=DIAL.between(0.8, 0.3),
    reaction=DIAL.between(0.4, 0.1),
    fade=6,
    visibility=visibility,
)


def steps(name: str, *children: bt.Node) -> bt.Node:
    return bt.Sequence(name, memory=True, children=children)


def first(name: str, *children: bt.Node) -> bt.Node:
    return bt.Selector(name, memory=False, children=children)


def glance() -> bt.Node:
    return steps("glance", bt.RunQuery(GLANCE, into="glance"), bt.Face("glance"), bt.Wait(0.4))


def hunt() -> bt.Node:
    """The chaser follows the thief. The flankers get ahead of it, and one at a time cuts in."""
    chase = first("chase", bt.When(bt.Sees("player"), bt.MoveTo("player", speed=RUN)), bt.MoveTo("belief", speed=RUN))
    cut_in = bt.When(bt.Sees("player"), bt.TakeTurn(bt.MoveTo("player", speed=RUN, intercept=True)))
    lie_in_wait = steps("lie in wait", bt.MoveTo("post", speed=RUN), bt.Face("belief"), bt.Wait(1))
    pick = bt.RunQuery(AMBUSH, into="post", claim=4 * TILE, margin=0.2)
    get_ahead = steps("get ahead", pick, bt.Parallel("for a while", "any", [bt.Wait(1.5), lie_in_wait]))
    return first("hunt", bt.When(bt.HasRole("flanker"), first("flank", cut_in, get_ahead)), chase)


def fitness_to_chase(guard: bt.Agent) -> float:
    return guard.awareness(guard.board["player"]) - guard.distance_to(guard.board["belief"]) / (10 * TILE)


def check_the_gems(node: bt.Node) -> None:
    """A gem stays a goal of the belief until a guard sees that it is gone."""
    board = node.world.board
    board["guarded"] = [gem for gem in board["guarded"] if gem in board["gems"] or not node.agent.can_see(gem)]
    board["belief"].set_goals(board["guarded"], near=6, wander=0.4, pause=1)


def guard(at_ease: bt.Node | None = None, look: Callable[[bt.Node], None] = check_the_gems) -> bt.Node:
    approach = bt.MoveTo(CLUE, within=TILE / 2, speed=JOG, partial=True)
    sweep = [bt.RunQuery(LOOKOUT, into="post", claim=4 * TILE), bt.TimeLimit(3, bt.MoveTo("post", speed=JOG))]
    states = {
        "patrol": at_ease or bt.Patrol("round", pause=1.2, speed=WALK),
        "suspicious": steps("check", bt.Face(CLUE), bt.Wait(0.6), approach, bt.Repeat(2, glance())),
        "call": steps("call", bt.Tell("alarm", about="player"), bt.Face(CLUE), bt.Wait(DIAL.between(0.8, 0.3))),
        "hunt": hunt(),
        "search": steps("sweep", *sweep, glance()),
    }
    transitions = [
        (unsure := ("patrol", "suspicious", "search"), bt.Sees("player"), "call"),
        (unsure, "alarm", "hunt"),
        ("patrol", bt.Aware("suspicious"), "suspicious"),
        ("suspicious", bt.Cooldown(3, bt.Noticed("noise")), "suspicious"),
        ("search", "noise", "hunt"),
        ("search", "stage_up", "suspicious"),
        ("suspicious", bt.Status.SUCCESS, "patrol"),
        ("suspicious", bt.Status.FAILURE, "patrol"),
        ("call", bt.Status.SUCCESS, "hunt"),
        ("hunt", bt.When(lambda node: node.board["belief"].age > 3, bt.Wait(0.5), name="Trail is cold"), "search"),
        ("search", DIAL.between(8, 20), "patrol"),
    ]
    return bt.Service(look, 0.5, bt.StateMachine("guard", states, transitions))


def squad(guards: tuple[bt.Agent, ...] = (), belief: bt.Belief | None = None) -> bt.Squad:
    roles = {"chaser": fitness_to_chase, "flanker": (lambda guard: 0, 2)}
    return bt.Squad("watch", guards, belief=belief, roles=roles, delay=0.4, report_every=None)


def post_guards(world: bt.World, level: eqs.Level) -> None:
    body = {"speed": 2 * TILE, "radius": 11, "turn_rate": 4, "moved_by": "host", "team": "guards", "senses": SENSES}
    for post in level.find_markers("guard"):
        board = {"round": level.find_markers(post.properties["round"])[0]}
        world.spawn(guard, at=post, name=post.name, board=board, keys=post.properties.get("keys", ()), **body)
    belief = bt.Belief(world, world.board["player"], speed=0.7 * THIEF_SPEED, cell=TILE, notice=0.9, height=CROUCHING)
    world.add_system(squad(world.agents, belief))
