"""The names in a saved game, and files that have been damaged or edited."""

import contextlib
import importlib
import json
import math
import random
from pathlib import Path

import busy_world
import pytest
import small_saves

from outwit import bt
from outwit.bt.state import records
from outwit.bt.trees.attributes import attributes_of
from outwit.common import OutwitError

SAMPLES = Path(__file__).parents[1] / "samples"

# Players' saves hold these. A name may be added here; changing or removing one needs an upgrade of old files.
FORMAT = {
    "document": {
        "save": "outwit_save time steps next_id on_error random level own board teams entities bodies factories "
        "systems shared",
        "level": "bounds walls now",
        "team": "name board",
        "entity": "id name team tags board attributes factory enabled nodes",
        "departed": "id name team tags is_agent body board attributes",
        "node": "status current children ticket state",
        "factory": "name arguments outline",
        "outline": "path kind name children",
        "columns": "id x y height heading radius stance placed speed velocity_x velocity_y moved_by pace within "
        "turns adrift least_left stalled_for next_think think_period turned mass priority acceleration "
        "braking turn_rate goal_speed passes look_in nudges in_narrow waited demands wall_side let_out "
        "last_x last_y last_dt seen_vx seen_vy restless seen_acceleration displaced home_x home_y slow_period",
    },
    "systems": {
        "events": "under_way sent waiting",
        "sense": "agents",
        "query": "claims query_budget query_spent query_line route_budget route_spent route_line gathers_queries",
        "move": "moves replans walkers crossings takeovers is_awake tracks",
    },
    "nodes": {
        "Approach": "move.order",
        "Block": "block.hold_until",
        "ChooseVictim": "query.held query.retry_at query.claim",
        "Collect": "move.order",
        "Cooldown": "cooldown.ready_at",
        "Delay": "timer.until",
        "Detour": "detour.tempting gather.piece gather.tried move.order",
        "Face": "face.last_turn",
        "FightOrFlee": "defence.attackers defence.nerve defence.is_undecided defence.is_cornered planner.since",
        "Flee": "flee.look_again_at move.order",
        "Follow": "move.order",
        "InFormation": "formation.goal formation.within formation.look_at formation.in_file_until move.order",
        "MoveTo": "move.order",
        "Mover": "move.order",
        "OnLink": "link.takeover",
        "Patrol": "patrol.leg patrol.rest_until move.order",
        "PickUpDrops": "drops.fell_at drops.wait_until gather.piece gather.tried move.order",
        "Planner": "planner.since",
        "Plans": "plans.ranked_at plans.handicap plans.off_limits plans.failed plans.found_nothing planner.since",
        "RandomWait": "wait.until",
        "Repeat": "repeat.done",
        "RunLimit": "limit.runs",
        "RunPolicy": "policy.due move.order",
        "RunQuery": "query.held query.retry_at query.claim",
        "Sees": "sees.until",
        "Service": "interval _due",
        "ShuffledSelector": "selector.untried",
        "StateMachine": "machine.reason machine.ticked_at",
        "Strike": "strike.give_up_at move.order",
        "Subtree": "subtree.values",
        "TimeLimit": "timer.until",
        "UtilitySelector": "margin _scores",
        "Wait": "wait.until",
        "WeightedSelector": "selector.untried",
        "When": "when.held",
    },
    "records": {
        "Aim": "filter preference combine at name context otherwise",
        "All": "",
        "Area": "shape cost speed kind",
        "Best": "",
        "ChanceNear": "filter preference combine at name source radius after otherwise",
        "Claim": "agent radius spot",
        "Clearance": "filter preference combine at name otherwise",
        "Cone": "around all_floors radius spacing angle toward",
        "Context": "points headings members facts",
        "CoverPoints": "around radius spacing offset",
        "Crossing": "agent kind name start end seconds_left status",
        "Custom": "filter preference combine at name function contexts otherwise",
        "Decision": "name options chosen reason score_name",
        "Delivery": "due number agent event beyond",
        "Distance": "filter preference combine at name context otherwise",
        "Donut": "around all_floors inner outer rings count",
        "Door": "shape key is_open seconds",
        "Entities": "context",
        "Event": "kind time position source data",
        "Exposure": "filter preference combine at name context start otherwise",
        "Facing": "filter preference combine at name context toward otherwise",
        "Facts": "tags properties",
        "Filter": "low high of",
        "Generator": "",
        "Given": "value",
        "Grid": "around all_floors radius spacing",
        "Habits": "places near once games start visits choices first_losses later_losses trained",
        "HasTag": "filter preference combine at name tag otherwise",
        "Heat": "filter preference combine at name source otherwise",
        "HeatMap": "corner cell heights values peak places chances routes interval",
        "Inside": "filter preference combine at name area otherwise",
        "Leg": "start kind name seconds cost",
        "LikelyPlaces": "source count spacing",
        "LineOfSight": "filter preference combine at name context height otherwise",
        "Link": "start end cost both_ways kind seconds",
        "Logistic": "steepness middle",
        "Marker": "name position kind layer heading shape tags properties tile id references",
        "Markers": "label",
        "Measure": "filter preference combine at name otherwise",
        "Memory": "entity position age strength sense",
        "Meter": "target value since rate rank place",
        "ModelScore": "filter preference combine at name path features output unit difficulty otherwise",
        "Move": "order planned_for within partial stages manner lead shunned",
        "Option": "label score terms position ruled_out formula chance",
        "Order": "agent goal status complete",
        "Overlay": "shape blocks height",
        "Param": "name default named ends span",
        "Passage": "kind name end seconds cost",
        "Path": "points length cost complete legs",
        "PathCost": "filter preference combine at name context otherwise",
        "PathLength": "filter preference combine at name context otherwise",
        "Pick": "",
        "Piecewise": "points",
        "Points": "context",
        "Preference": "mode target weight curve low high",
        "Property": "filter preference combine at name key default equals otherwise",
        "Query": "generator tests pick fallback name",
        "RandomBest": "within",
        "Reachable": "filter preference combine at name context otherwise",
        "ReachableGrid": "around all_floors radius spacing max_path",
        "Replan": "ticket afresh is_detour",
        "Reveals": "filter preference combine at name source range height otherwise",
        "Ring": "around all_floors radius count",
        "Sensed": "agent senses aware_at in_view noticed last_sensed events meters has_yet_to_look beyond",
        "Senses": "sight fov hearing notices scans memory reaction hears near peripheral wide_bodies visibility "
        "detection fade stages hysteresis dials",
        "Stage": "waypoints passage",
        "Tagged": "tag",
        "Takeover": "agent label is_active",
        "Term": "name value contribution unit note",
        "Ticket": "may_succeed status answer work is_for_route served_in",
        "TimeToCutOff": "filter preference combine at name source speed reach start otherwise",
        "Top": "count",
        "Track": "order place time velocity interval touched_in",
        "Union": "generators",
        "Value": "filter preference combine at name source otherwise",
        "ViewCone": "filter preference combine at name context angle range otherwise",
        "WaitingNoise": "noise radius ticket",
        "WaitingQuery": "agent ticket level walker contexts params luck slices done_in_turn",
        "WaitingTurn": "agent ticket work",
        "Walker": "radius costs keys",
        "WalkingDistance": "filter preference combine at name context otherwise",
        "WeightFit": "name weights reason is_possible",
        "WeightedRandom": "power",
    },
}


def pinned(part):
    return {name: set(names.split()) for name, names in FORMAT[part].items()}


def everything_in(value):
    """Each container, key and value, at any depth."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield value, key, item
            yield from everything_in(item)


def saved(world, folder):
    return json.loads(world.save(folder / "s.json").read_text())


def test_the_document_has_the_pinned_names(tmp_path):
    found = {part: set() for part in FORMAT["document"]}
    for game in small_saves.GAMES.values():
        file = saved(game(), tmp_path)
        parts = {
            "save": [file],
            "level": [file["level"]],
            "team": file["teams"],
            "entity": file["entities"],
            "departed": [item for _, key, item in everything_in(file) if key == "$departed"],
            "node": [node for each in file["entities"] for node in each.get("nodes", {}).values()],
            "factory": file["factories"],
            "outline": file["factories"][0]["outline"],
            "columns": [file["bodies"]],
        }
        for part, objects in parts.items():
            found[part].update(*objects)
        assert {each["name"]: set(each["state"]) for each in file["systems"] if "state" in each} == pinned("systems")
    assert found == pinned("document")


def test_the_records_have_the_pinned_names():
    found = {name.removeprefix("outwit."): set(records.field_names(kind)) for name, kind in records.RECORDS.items()}
    assert found == pinned("records")


def subclasses(kind):
    return {each for below in kind.__subclasses__() for each in (below, *subclasses(below))}


def test_the_built_in_nodes_have_the_pinned_names(tmp_path):
    for mind in ("bayes", "commentator", "companion", "ranking"):
        importlib.import_module(f"outwit.bt.plans.{mind}")
    found = {}
    for kind in subclasses(bt.Node):
        attributes = attributes_of(kind)
        if attributes.is_built_in and attributes.listed and not kind.__name__.startswith("_"):
            found[kind.__name__] = set(map(attributes.name_in_saves, attributes.listed))

    # These two take attributes from their functions, and so list none.
    def tree():
        return bt.Service(print, 1, bt.UtilitySelector("best", [(bt.Wait(1), id)]), "serve")

    world = bt.World()
    world.spawn(tree)
    file = saved(world, tmp_path)["entities"][0]["nodes"]
    found |= {"Service": set(file["serve"]["state"]), "UtilitySelector": set(file["serve/best"]["state"])}
    assert found == pinned("nodes")


def load_busy(path, strict=False):
    trees, types = [busy_world.guard, busy_world.scout], [busy_world.Grudge]
    return bt.World.load(path, busy_world.LEVEL, trees, [busy_world.Rules()], types, strict=strict)


def test_the_stored_sample_of_format_2_opens_whole():
    world = load_busy(SAMPLES / "save-2.json", strict=True)
    queue, moves = world.systems["query"].get_state(), world.systems["move"].get_state()
    assert (world.steps, len(world.agents), len(moves["moves"]), len(moves["replans"])) == (82, 8, 4, 3)
    assert [len(queue[name]) for name in ("claims", "query_line", "route_line")] == [3, 1, 4]
    assert queue["query_line"][0].slices > 0
    assert len(busy_world.play(world, 10)) == 90


def test_the_stored_sample_of_format_1_opens_whole():
    assert load_busy(SAMPLES / "save-1.json", strict=True).steps == 40


def load_edited(file, folder, strict=False):
    (path := folder / "edited.json").write_text(json.dumps(file))
    return bt.World.load(path, small_saves.LEVEL, small_saves.TREES, types=[small_saves.Purse], strict=strict)


def record(file, name):
    return next(item[1] for _, key, item in everything_in(file) if key == "$record" and item[0] == f"outwit.{name}")


def nodes(file):
    return file["entities"][1]["nodes"]


PLACES = {
    "save": lambda file: file,
    "level": lambda file: file["level"],
    "team": lambda file: file["teams"][0],
    "entity": lambda file: file["entities"][0],
    "node": lambda file: nodes(file)["survey"],
    "node's state": lambda file: nodes(file)["survey/Run survey"]["state"],
    "factory": lambda file: file["factories"][0],
    "outline": lambda file: file["factories"][0]["outline"][0],
    "bodies": lambda file: file["bodies"],
    "system": lambda file: file["systems"][0],
    "system's state": lambda file: file["systems"][0]["state"],
    "record": lambda file: record(file, "Order"),
    "tuple": lambda file: record(file, "WaitingQuery"),
}


def check_noted(file, folder):
    with pytest.warns(match='"novelty"'):
        assert len(load_edited(file, folder).load_notes) == 1
    with pytest.raises(OutwitError, match='"novelty"'):
        load_edited(file, folder, strict=True)


@pytest.mark.parametrize("place", PLACES)
def test_an_unknown_field_is_noted(place, tmp_path):
    file = saved(small_saves.queued(), tmp_path)
    PLACES[place](file)["novelty"] = 1
    check_noted(file, tmp_path)


@pytest.mark.parametrize(
    "keys", [(), ("agents", 1), ("systems", "events"), ("systems", "query"), ("systems", "move")], ids=str
)
def test_an_unknown_field_of_format_1_is_noted(keys, tmp_path):
    file = json.loads((SAMPLES / "saves" / "queued-1.json").read_text())
    part = file["state"]
    for key in keys:
        part = dict(part["dict"])[key]
    part["dict"].append(["novelty", 1])
    check_noted(file, tmp_path)


def test_a_column_that_is_newer_than_the_save_starts_at_zero(tmp_path):
    file = saved(world := small_saves.posted(), tmp_path)
    del file["bodies"]["think_period"]
    assert small_saves.outcome(load_edited(file, tmp_path, strict=True)) == small_saves.outcome(world)


def test_a_field_of_ours_that_is_newer_than_the_save_has_its_default(tmp_path):
    file = saved(world := small_saves.queued(), tmp_path)
    del record(file, "Order")["complete"]
    assert small_saves.outcome(load_edited(file, tmp_path, strict=True)) == small_saves.outcome(world)


def test_a_save_that_was_reformatted_or_sensibly_edited_loads(tmp_path):
    file = saved(small_saves.posted(), tmp_path)
    file["bodies"]["x"][0], file["entities"][1]["board"]["gold"] = 6, 99
    (path := tmp_path / "tidy.json").write_text(json.dumps(file, indent=2, sort_keys=True), "utf-8-sig", newline="\r\n")
    world = bt.World.load(path, small_saves.LEVEL, small_saves.TREES, types=[small_saves.Purse], strict=True)
    assert (world.board["flag"].position, world.agents[0].board["gold"]) == ((6, 10), 99)


DAMAGE = {
    "a column is missing": lambda file: file["bodies"].pop("speed"),
    "a column is short": lambda file: file["bodies"].update(speed=[1]),
    "a column is one number": lambda file: file["bodies"].update(speed=1),
    "a place is nowhere": lambda file: file["bodies"].update(x=[math.nan] * 5),
    "a number is too large": lambda file: file["bodies"].update(y=[10**400] * 5),
    "a radius is negative": lambda file: file["bodies"].update(radius=[-1] * 5),
    "a speed is negative": lambda file: file["bodies"].update(speed=[-1] * 5),
    "a body has no entity": lambda file: file["entities"].pop(0),
    "an entity is there twice": lambda file: file["entities"].append(file["entities"][0]),
    "an id would be used again": lambda file: file.update(next_id=1),
    "a path is misspelt": lambda file: nodes(file).update(surfey=nodes(file).pop("survey")),
    "a current child is misspelt": lambda file: nodes(file)["survey"].update(current="survey/Walk"),
    "a node is its own child": lambda file: nodes(file)["survey"].update(children=["survey"]),
    "a status is misspelt": lambda file: nodes(file)["survey"].update(status="RUNING"),
    "a route is empty": lambda file: record(file, "Stage").update(waypoints=[]),
    "a route leads nowhere": lambda file: record(file, "Stage").update(waypoints=[[math.inf, 0]]),
    "a walker has no radius": lambda file: record(file, "Walker").update(radius=math.nan),
    "a budget is nothing": lambda file: file["systems"][3]["state"].update(query_budget=0),
    "a system's state is missing": lambda file: file["systems"][3]["state"].pop("claims"),
    "a value is of no known kind": lambda file: file["board"].update(x={"$pickle": "cos"}),
    "a reference leads to itself": lambda file: file.update(shared=[{"$ref": 0}] * len(file["shared"])),
    "an array holds objects": lambda file: file["board"].update(x={"$array": ["O", [1], "AAAAAAAAAAA="]}),
    "a view is past its array": lambda file: file["board"].update(
        x={"$view": ["<f8", [9], {"$array": ["<f8", [1], "AAAAAAAAAAA="]}, 0, [8]]}
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_save_is_refused_by_name(damage, tmp_path):
    file = saved(small_saves.queued(), tmp_path)
    DAMAGE[damage](file)
    with pytest.raises(OutwitError, match=r"edited\.json (is damaged|cannot be loaded)"):
        load_edited(file, tmp_path)


def test_a_query_is_not_replayed_past_its_end(tmp_path):
    file = saved(small_saves.queued(), tmp_path)
    record(file, "WaitingQuery")["slices"] = 10**18
    assert len(small_saves.stepped(load_edited(file, tmp_path), 1).systems["query"].get_state()["claims"]) > 1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("game", ["queued", "bereft"])
def test_a_save_with_one_wrong_value_is_refused_or_steps_without_a_crash(game, version, tmp_path):
    path = SAMPLES / "saves" / f"{game}-1.json" if version == 1 else small_saves.GAMES[game]().save(tmp_path / "s")
    rng, refused = random.Random(version), 0
    for _ in range(250):
        file = json.loads(path.read_text())
        holder, key, _ = rng.choice(list(everything_in(file)))
        holder[key] = rng.choice([None, -1, 0, 3, 10**30, 1e300, -1e300, math.nan, "", "x", [], {}, [[]], True])
        try:
            world = load_edited(file, tmp_path)
        except OutwitError:
            refused += 1
            continue
        # A value of the wrong kind on a board or in a record may be noticed only when it is used.
        with contextlib.suppress(Exception):
            small_saves.stepped(world, 10)
    assert 100 < refused < 250
