import contextlib
import math
import os
import signal
from pathlib import Path
from unittest import mock

import crowd
import numpy as np
import pixel_keep as keep
import pytest
import shapely

from outwit import bt, eqs, tools
from outwit.bt.recording.file import Reader
from outwit.common import OutwitError
from outwit.scenes import hide_and_seek


def frames(path):
    return [frame for segment in Reader(path).segments() for frame in segment]


def times(path):
    return [round(frame.facts["time"], 6) for frame in frames(path)]


def walking_world():
    world = bt.World(eqs.Level((0, 0, 200, 10), [shapely.box(50, 6, 51, 9)]))
    return world, world.spawn(lambda: bt.MoveTo((199, 1)), at=(0, 1), name="walker")


def run(world, seconds, dt=0.1):
    for _ in range(round(seconds / dt)):
        world.step(dt)


def test_frames_hold_the_positions_at_the_rate_asked_for(tmp_path):
    world, _ = walking_world()
    with bt.Recorder(world, tmp_path / "a", rate=2):
        run(world, 1.25, dt=1 / 60)
    assert times(tmp_path / "a") == [0, 0.5, 1, 1.25]
    assert [np.frombuffer(each.numbers, "<f4")[0] for each in frames(tmp_path / "a")] == pytest.approx(
        [0, 0.5, 1, 1.25]
    )
    assert "record" not in world.systems
    with bt.Recorder(world, tmp_path / "b", rate=math.inf):
        run(world, 0.05, dt=0.01)
    assert len(times(tmp_path / "b")) == 7


def test_recording_changes_no_game_and_forks_and_saves_leave_it_out(tmp_path):
    expected = tools.simulate("hide-and-seek", 1).games[0]
    game = hide_and_seek.make(expected.pop("seed"))
    with bt.Recorder(game.world, tmp_path / "a"):
        while not game.done:
            game.step()
        assert "record" not in game.world.fork().systems
    assert game.result() == expected
    world = bt.World()
    with bt.Recorder(world, tmp_path / "b"):
        assert "record" not in bt.World.load(world.save(tmp_path / "save"), None, []).systems


def test_a_file_cut_anywhere_opens_up_to_its_last_whole_frame(tmp_path):
    world, _ = walking_world()
    recorder, sizes = bt.Recorder(world, file := tmp_path / "a", rate=1), []
    for _ in range(8):
        sizes.append(file.stat().st_size)
        world.step(1)
    whole = file.read_bytes()
    recorder.close()
    for size in range(sizes[0], sizes[-1] + 1):
        file.write_bytes(whole[:size])
        assert times(file) == list(range(sum(each <= size for each in sizes)))
    file.write_bytes(whole[: sizes[3]] + bytes(500))
    with pytest.warns(UserWarning, match=r"whole up to 3\.0 s"):
        assert tools.inspect(file).name == "a.html"


def test_only_the_last_seconds_are_kept_also_if_the_game_crashes(tmp_path):
    world, _ = walking_world()
    with bt.Recorder(world, file := tmp_path / "a", last=4):
        for _ in range(60):
            run(world, 1)
            kept = times(file)
            assert kept[-1] == pytest.approx(world.time)
            assert min(4, world.time) - 1e-6 <= kept[-1] - kept[0] <= 9
    assert 4 <= 60 - times(file)[0] <= 5
    assert frames(file)[0].facts["cast"]["0"]["name"] == "walker"


def test_boards_are_stored_as_their_changes_whatever_they_hold(tmp_path):
    class Bag:
        size = 1

        def __repr__(self):
            return f"Bag({self.size})"

    world, agent = walking_world()
    board = agent.board
    board.update(grid=np.zeros(2), route=[1], bag=Bag(), far=math.inf, odd="\ud800", spot=(1.0, 2.0), gone=1)
    with bt.Recorder(world, tmp_path / "a"):
        board["route"].append(0.123456789)
        board["bag"].size = 2
        del board["gone"]
        run(world, 2)
    first, *changes = (each.facts["boards"]["0"] for each in frames(tmp_path / "a") if "0" in each.facts["boards"])
    assert (first["far"], first["spot"], first["grid"]) == ("inf", [1, 2], "[0, 0]")
    assert changes[0] | changes[-1] == {"route": "[1, 0.12346]", "bag": "Bag(2)", "gone": None}


def test_spawns_doors_and_edited_trees_are_recorded(tmp_path):
    world, _ = walking_world()
    with bt.Recorder(world, tmp_path / "a"):
        late = world.spawn(lambda: bt.Selector("top", False, [bt.Wait(9)]), at=(5, 5), name="\ud800")
        run(world, 0.1)
        world.level = world.level.with_obstacle("door", shapely.box(9, 0, 10, 5))
        late.root.insert_child(bt.Wait(7), 0)
        run(world, 0.1)
        world.despawn(late)
    _, spawned, edited, gone = (each.facts for each in frames(tmp_path / "a"))
    assert (spawned["ids"], spawned["statuses"]["1"], gone["ids"]) == ([0, 1], "RR", [0])
    assert [name for _, name, _ in edited["cast"]["1"]["tree"]] == ["top", "Wait 7 s", "Wait 9 s"]
    assert (len(edited["overlays"]), "level" in edited) == (1, False)


def test_decisions_can_be_kept_for_some_agents_only(tmp_path):
    game = hide_and_seek.make(1)
    with bt.Recorder(game.world, tmp_path / "a", decisions_of=[game.player]):
        while not game.done:
            game.step()
    assert {each["agent"] for frame in frames(tmp_path / "a") for each in frame.facts["decisions"]} == {game.player.id}


def test_the_stored_sample_of_format_1_opens(tmp_path):
    sample = Path(__file__).parents[1] / "samples" / "recording-1.outwit"
    assert (times(sample)[-1], frames(sample)[1].facts["decisions"][0]["name"]) == (1, "learned patrol")
    assert tools.inspect(sample, tmp_path / "page.html").exists()


def test_the_stored_sample_of_format_2_opens(tmp_path):
    sample = Path(__file__).parents[1] / "samples" / "recording-2.outwit"
    assert (times(sample)[-1], frames(sample)[0].facts["heights"]) == (6, [0, 128])
    assert tools.inspect(sample, tmp_path / "page.html").exists()


def test_opening_a_door_stores_no_outline_and_segments_do_not_repeat_the_level(tmp_path):
    world = keep.world()
    with bt.Recorder(world, tmp_path / "a"):
        for _ in range(60):
            world.step(0.1)
        world.level = world.level.without_area("mud")
    parts = ("level", "overlays", "areas", "doors", "open", "links")
    *told, last = filter(None, ({k: v for k, v in each.facts.items() if k in parts} for each in frames(tmp_path / "a")))
    assert [door[0] for door in Reader(tmp_path / "a").header["doors"]] == ["vault", "study", "porch"]
    assert told == [{"open": [1, 2]}] * 2
    assert (list(last), [area[0] for area in last["areas"]]) == (["areas"], ["road", "fire"])


def test_a_path_on_a_flat_level_goes_on_beyond_a_link_and_ends_when_cancelled_on_it(tmp_path):
    world = bt.World(eqs.Level.from_tiles("..#..").with_link("jump", (1.5, 0.5), (3.5, 0.5), seconds=9))
    order = world.spawn(lambda: bt.Wait(99), (0.5, 0.5)).move_to((4.5, 0.5))
    with bt.Recorder(world, tmp_path / "a"):
        while not world.crossing_of(order.agent):
            world.step(0.1)
        order.cancel()
    first, *_, last = frames(tmp_path / "a")
    assert np.frombuffer(first.numbers, "<f4")[3:].tolist() == [1.5, 0.5, 3.5, 0.5, 4.5, 0.5]
    assert last.facts["paths"] == [order.agent.id, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"{}", "not a recording"), (b"outwit_recording 9\n", "Upgrade"), (b"outwit_recording 1\n\1\0", "cut short")],
)
def test_a_bad_file_is_named_with_its_cause(content, message, tmp_path):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(OutwitError, match=message):
        tools.inspect(tmp_path / "a")


def test_a_recorder_that_cannot_start_leaves_the_world_and_the_other_file_alone(tmp_path):
    world = bt.World()
    with pytest.raises(IsADirectoryError):
        bt.Recorder(world, tmp_path)
    with bt.Recorder(world, tmp_path / "a"), pytest.raises(OutwitError, match="already has"):
        bt.Recorder(world, tmp_path / "a")
    assert times(tmp_path / "a") == [0, 0]


@contextlib.contextmanager
def full_disk(path):
    """Room for only a part of the next frame, and for no copy."""
    resource = pytest.importorskip("resource")
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 10, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_full_disk_costs_only_those_frames_and_one_warning(tmp_path, caplog):
    world, agent = walking_world()
    with bt.Recorder(world, tmp_path / "a") as recorder:
        run(world, 1)
        with full_disk(recorder.path):
            agent.board["mood"] = "cross"
            run(world, 1)
        assert times(recorder.path)[-1] == 1
        run(world, 1)
    assert sorted(set(times(recorder.path))) == pytest.approx([k / 10 for k in (*range(11), *range(21, 31))])
    assert "cross" in str(frames(recorder.path)[11].facts["boards"])
    assert caplog.text.count("cannot be written") == 1


@pytest.mark.parametrize(
    ("call", "error"), [("fsync", OSError(28, "No space")), ("replace", PermissionError(13, "No"))]
)
def test_a_failed_trim_loses_nothing_and_a_later_one_catches_up(tmp_path, call, error):
    world, _ = walking_world()
    with bt.Recorder(world, tmp_path / "a", last=1) as recorder:
        with mock.patch.object(os, call, side_effect=error):
            run(world, 5)
        assert times(recorder.path) == pytest.approx([k / 10 for k in range(51)])
        run(world, 3)
        assert times(recorder.path)[0] > 5
    assert (times(recorder.path)[-1], list(tmp_path.iterdir())) == (8, [recorder.path])


def test_closing_survives_a_file_that_cannot_be_replaced(tmp_path):
    world, _ = walking_world()
    recorder = bt.Recorder(world, tmp_path / "a", last=1)
    run(world, 1.5)
    with mock.patch.object(os, "replace", side_effect=PermissionError(13, "Access is denied")):
        recorder.close()
    assert (times(recorder.path)[-1], "record" in world.systems) == (1.5, False)


@pytest.mark.skipif(os.name == "nt", reason="Windows does not remove an open file")
def test_the_game_goes_on_when_the_recordings_folder_is_removed(tmp_path):
    world, agent = walking_world()
    (folder := tmp_path / "logs").mkdir()
    with bt.Recorder(world, folder / "a", last=1) as recorder:
        recorder.path.unlink()
        folder.rmdir()
        run(world, 5)
        folder.mkdir(exist_ok=True)
        run(world, 3)
    assert (agent.position[0], times(recorder.path)[-1]) == pytest.approx((8, 8))


def test_a_recording_stays_where_it_began_when_the_game_changes_folder(tmp_path, monkeypatch):
    (other := tmp_path / "assets" / "a").parent.mkdir()
    other.write_text("another file")
    monkeypatch.chdir(tmp_path)
    world, _ = walking_world()
    with bt.Recorder(world, "a", last=1):
        monkeypatch.chdir(other.parent)
        run(world, 5)
    assert (other.read_text(), times(tmp_path / "a")[-1]) == ("another file", 5)


def test_awareness_is_recorded_only_for_those_who_have_it_and_while_it_lasts(tmp_path):
    world = bt.World()
    thief = world.add("thief", at=(1, 0), team="thieves")
    plain = world.spawn(lambda: bt.Wait(9), team="guards", senses=bt.Senses())
    wary = world.spawn(lambda: bt.Wait(9), team="guards")
    with bt.Recorder(world, tmp_path / "a", rate=2):
        wary.senses = bt.Senses(sight=5, fov=1, peripheral=2, near=1.5, detection=1, fade=1)
        run(world, 1)
        thief.position = (9, 0)
        run(world, 0.5)
        world.despawn(thief)
        run(world, 0.5)
    facts = [frame.facts for frame in frames(tmp_path / "a")]
    readings = [each.get("awareness") for each in facts[:5]]
    rows = [(0.5, 1), (1.0, 2), (0.5, 1)]
    assert readings == [None, *({str(wary.id): [[thief.id, value, rank, [1, 0]]]} for value, rank in rows), None]
    member = facts[1]["cast"][str(wary.id)]
    assert (member["near"], member["peripheral"], member["stages"]) == (1.5, 2, ["unaware", "suspicious", "alert"])
    assert not {"near", "peripheral", "stages"} & set(facts[0]["cast"][str(plain.id)])


@pytest.mark.parametrize(
    "option", [eqs.Option("a", "high"), eqs.Option("a", 1, position="north"), eqs.Option("a", 1, position=(1,)), "a"]
)
def test_a_decision_that_cannot_be_stored_gives_way_to_an_error_that_names_it(option, tmp_path):
    world, agent = walking_world()
    with bt.Recorder(world, tmp_path / "a"):
        agent.decisions["plan"] = eqs.Decision("plan", (option,), 0, "")
        run(world, 0.2)
    [stored] = frames(tmp_path / "a")[1].facts["decisions"]
    assert stored["reason"].startswith('"plan" of walker#0 cannot be shown')


def test_the_changes_add_up_to_the_boards_and_statuses_whatever_comes_and_goes(tmp_path):
    rng, world, expected = np.random.default_rng(0), bt.World(), []

    def tree():
        return bt.Sequence("waits", True, [bt.Wait(0.25) for _ in range(len(world.agents) % 3 + 1)])

    with bt.Recorder(world, tmp_path / "a"):
        for _ in range(150):
            for _ in range(rng.integers(4)):
                agent = rng.choice(world.agents) if world.agents else world.spawn(tree)
                key, move = str(rng.integers(3)), rng.integers(9)
                if move < 4:
                    agent.board[key] = [rng.random(), "word", [], (1.0, 2.0)][move]
                elif move == 4:
                    agent.board.pop(key, None)
                elif move == 5 and isinstance(agent.board.get(key), list):
                    agent.board[key].append(1)
                elif move > 5:
                    [lambda _: world.spawn(tree), world.despawn, lambda a: world.replace_tree(a, tree)][move - 6](agent)
            world.step(0.1)
            expected.append({str(agent.id): as_stored(agent) for agent in world.agents})
    boards, statuses = {}, {}
    for frame, moment in zip(frames(tmp_path / "a")[1:], expected, strict=False):
        statuses |= frame.facts["statuses"]
        for owner, changes in frame.facts["boards"].items():
            boards[owner] = {k: v for k, v in (boards.get(owner, {}) | changes).items() if v is not None}
        if frame.facts["time"] % 5 < 1e-6 or frame.facts["time"] % 5 > 5 - 1e-6:
            boards = dict(frame.facts["boards"])
        assert {id: (boards.get(id, {}), statuses[id]) for id in moment} == moment


def as_stored(agent):
    board = {k: list(v) if type(v) is tuple else v if type(v) is float else str(v) for k, v in agent.board.items()}
    return board, "".join(node.status.name[0] for node in (agent.root, *agent.root.children))


def test_a_score_map_of_441_points_takes_a_quarter_of_the_room_that_it_did_in_version_1(tmp_path):
    world = crowd.outwit_crowd(16)
    with bt.Recorder(world, tmp_path / "a"):
        run(world, 5)
    count = sum(len(frame.facts["decisions"]) for frame in frames(tmp_path / "a"))
    assert count > 70
    assert (tmp_path / "a").stat().st_size < 1233 * count
