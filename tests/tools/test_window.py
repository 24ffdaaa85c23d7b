"""The window and the overlay, with scripted input and no screen."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace

import pixel_keep as keep
import pygame
import pytest
import shapely

from outwit import bt, eqs, models, scenes, tools
from outwit.bt.plans import bayes
from outwit.bt.recording.file import Reader
from outwit.common import OutwitError
from outwit.scenes.pirates import things
from outwit.tools.playtests import read_playtest
from outwit.tools.window.session import SIZE, Session
from outwit.tools.window.table import Table

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def no_screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    yield
    pygame.quit()


class Person:
    def __init__(self, scene, settings=None, **files):
        seated = scenes.find_scene(scene).HUMAN if settings is None else settings
        self.table = Table(scene, 1, seated, **files)
        self.session, self.screen = Session(self.table), pygame.Surface(SIZE)
        self.look()

    def look(self):
        self.session.draw(self.screen)

    def send(self, kind, **details):
        self.session.handle(pygame.event.Event(kind, **details))
        self.look()

    def press(self, name, kind=pygame.KEYDOWN):
        self.send(kind, key=pygame.key.key_code(name))

    def point_at(self, place):
        self.send(pygame.MOUSEMOTION, pos=self.session.camera.pixel(getattr(place, "position", place)))

    def click(self, place):
        self.send(pygame.MOUSEBUTTONDOWN, button=1, pos=self.session.camera.pixel(getattr(place, "position", place)))

    def click_line(self, label):
        (line,) = (line for line, action in self.session._lines if action.label == label)
        self.send(pygame.MOUSEBUTTONDOWN, button=1, pos=line.center)

    def wait(self, seconds):
        self.session.advance(seconds)
        self.look()

    @property
    def labels(self):
        return [action.label for _, action in self.session._lines]


def test_a_person_walks_by_click_and_keys_pauses_and_turns_the_dial():
    person = Person("hide-and-seek")
    game = person.table.game
    person.wait(1)
    assert game.world.time == 0
    person.press("1")
    person.click(item := min(game.world.tagged("item"), key=game.player.distance_to))
    person.wait(game.player.distance_to(item) / 4 + 0.6)
    assert (item.alive, game.world.board["difficulty"]) == (False, "easy")
    game.player.position = (1, 1)
    person.press("up")
    person.wait(0.5)
    person.press("up", pygame.KEYUP)
    person.wait(0.5)
    assert game.player.position == pytest.approx((1, 3), abs=0.41)
    person.click_line("hard")
    person.press("space")
    paused_at = game.world.time
    person.wait(5)
    assert (game.world.time, game.world.board["difficulty"]) == (paused_at, "hard")
    person.press("n")
    assert person.table.world.board["difficulty"] == "hard"


def test_a_blind_playtest_hides_the_enemy_asks_and_feeds_the_report(tmp_path):
    person = Person("hide-and-seek", playtest=(file := tmp_path / "playtest.json"))
    for answer in "132":
        assert not {"hard", "Show their thinking"} & set(person.labels)
        person.click((20, 20))
        person.wait(200)
        assert person.labels == ["It felt easy", "It felt medium", "It felt hard", "Quit"]
        person.press(answer)
    games = read_playtest(file)
    assert [game["felt"] for game in games] == ["easy", "hard", "medium"]
    assert len({game["enemy"] for game in games}) > 1
    made = tools.report_playtest("hide-and-seek", tmp_path, [file, ROOT / "tests/samples/playtest-1.json"])
    assert sum(len(run.games) for run in made.runs.values()) == 4
    assert [each.name for each in made.pictures if each.exists()] == ["box-plots.png", "heat-maps.png", "felt.png"]


@pytest.mark.parametrize("settings", [{}, {"difficulty": "adaptive", "target": 8}])
def test_a_persons_games_are_added_to_a_dataset_and_recorded(settings, tmp_path):
    person = Person(
        "hide-and-seek",
        {"player": "human", **settings},
        keep_play=tmp_path / "mine.npz",
        recording=tmp_path / "last.outwit",
    )
    with person.table:
        for seconds in (200, 1):
            person.click((20, 20))
            person.wait(seconds)
            person.press("n")
    episodes = models.Dataset.load(tmp_path / "mine.npz").episodes
    assert [(each.ended, each.events[:, 0].sum()) for each in episodes] == [(True, 1), (False, 0)]
    assert list(Reader(tmp_path / "last.outwit").segments())[-1][-1].facts["time"] == pytest.approx(1, abs=0.11)


def test_play_that_cannot_be_added_to_a_file_is_kept_beside_it(tmp_path):
    (file := tmp_path / "notes.npz").write_text("notes")
    person = Person("hide-and-seek", keep_play=file)
    person.click((20, 20))
    with pytest.warns(UserWarning, match="kept in"):
        person.wait(200)
    assert (file.read_text(), len(models.Dataset.load(next(tmp_path.glob("notes-*"))).episodes)) == ("notes", 1)


def test_a_person_casts_by_key_and_by_menu_and_teaches_the_druid(tmp_path):
    person = Person("raid", keep_play=tmp_path / "mine.json")
    board = person.table.world.board
    with person.table:
        person.point_at(board["tank"])
        person.press("1")
        person.press("2")
        assert "casting" in person.session._message
        person.wait(6)
        person.click_line("hot")
        person.click(board["priest"])
    moves = [(each.skill, each.target) for each in bayes.load_choices(tmp_path / "mine.json")]
    assert moves == [("small_heal", repr(board["tank"])), ("hot", repr(board["priest"]))]
    scenes.find_scene("raid").train_from([tmp_path / "mine.json"], tmp_path / "tables.json")
    assert tools.simulate("raid", 1, settings={"tables": tmp_path / "tables.json"}).games[0]["casts"] > 0


def test_a_person_breaks_a_chest_and_blocks():
    person = Person("pirates", {"captain": "human", "rivals": "random"})
    world, captain = person.table.world, person.table.game.captain
    chest = things.add_chest(world, world.level.nearest_open((captain.position[0], captain.position[1] + 3), 2), 9)
    person.point_at(chest)
    person.press("e")
    person.wait(4)
    assert not chest.alive
    person.press("q")
    person.press("3")
    assert (captain.board["blocking"], person.session._message) == (True, "Health: you have none")


def test_a_person_builds_a_tower_and_a_companion_joins_them():
    person = Person("towers")
    world = person.table.world
    person.point_at((10, 7))
    person.press("3")
    person.wait(6)
    assert [each.position for each in world.tagged("tower")] == [(10.5, 7.5)]
    person.press("3")
    assert person.session._message.endswith("not enough gold")
    for _ in range(10):
        person.press("1")
        person.wait(3.5)
    assert len(world.tagged("companion")) == 1


def test_watching_plays_the_same_game_as_simulate_and_then_starts_another():
    person = Person("hide-and-seek", {})
    game, expected = person.table.game, tools.simulate("hide-and-seek", 1, 1).games[0]
    person.click(game.enemy)
    assert person.session._watched is game.enemy
    person.wait(expected["duration"] + 4)
    assert {"seed": expected["seed"], **game.result()} == expected
    assert person.table.game is not game


@pytest.mark.parametrize("scene", ["hide-and-seek", "raid", "pirates", "towers"])
@pytest.mark.parametrize("watch", [False, True])
def test_each_window_opens_takes_every_key_and_closes(scene, watch, monkeypatch):
    keys = [*"1234567890qerfwasdop", "space", "n", "escape"]

    def next_events():
        return [
            pygame.event.Event(pygame.KEYDOWN, key=pygame.key.key_code(keys.pop(0))) for _ in range(min(4, len(keys)))
        ]

    monkeypatch.setattr(pygame.event, "get", next_events)
    tools.play(scene, 1, watch=watch)
    assert keys == []


def test_what_cannot_be_played_says_why(monkeypatch, tmp_path):
    with pytest.raises(OutwitError, match="ENEMIES"):
        tools.play("raid", playtest=tmp_path / "a")
    with pytest.raises(OutwitError, match="person's games"):
        tools.play("raid", watch=True, keep_play=tmp_path / "a")
    monkeypatch.setitem(sys.modules, "pygame", None)
    with pytest.raises(OutwitError, match=r'pip install "\.\[play\]"'):
        tools.play("raid")


def test_the_overlay_puts_walls_cone_path_and_scores_where_the_camera_says():
    query = eqs.Query(eqs.Points([(18, 2), (2, 18)]), eqs.Distance((20, 0)).prefer_low())
    world = bt.World(eqs.Level((0, 0, 20, 20), [shapely.box(10, 10, 14, 14)]))
    steps = lambda: bt.Sequence("go", True, [bt.RunQuery(query, into="goal"), bt.MoveTo("goal")])  # noqa: E731
    world.spawn(steps, at=(2, 2), senses=bt.Senses(sight=8, fov=2))
    world.step(0.01)
    surface = pygame.Surface((260, 260))
    surface.fill("black")
    tools.draw_debug(surface, world, scale=10, offset=(30, 20))

    def colour_at(x, y):
        return tuple(surface.get_at((10 * x + 30, 10 * y + 20)))[:3]

    assert [colour_at(*each) for each in [(10, 12), (2, 18)]] == [(213, 94, 0), (68, 1, 84)]
    assert (colour_at(14, 2), colour_at(12, 12), colour_at(2, 12)) == ((0, 114, 178), (0, 0, 0), (0, 0, 0))
    assert colour_at(7, 6)[0] > 0


def test_the_crypt_example_is_played_by_keys_and_mouse(monkeypatch):
    def key(kind, code):
        return pygame.event.Event(kind, key=code)

    presses = [key(pygame.KEYDOWN, each) for each in (pygame.K_3, pygame.K_r, pygame.K_h, pygame.K_LSHIFT, pygame.K_UP)]
    click = pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=(200, 560))
    script = [*presses, click, key(pygame.KEYUP, pygame.K_UP), key(pygame.KEYDOWN, pygame.K_TAB)]
    script.append(pygame.event.Event(pygame.QUIT))
    monkeypatch.setattr(pygame.display, "flip", lambda: script and pygame.event.post(script.pop(0)))
    monkeypatch.setattr(pygame.time, "Clock", lambda: SimpleNamespace(tick=lambda _: 50))
    heist = runpy.run_path(str(ROOT / "examples/crypt/game.py"))["main"]().heist
    assert (heist.world.board["difficulty"], heist.stones_left) == ("hard", 4)
    assert heist.thief.position == pytest.approx((80, 560 - 2 * 0.05 * 0.55 * 128, 128))


def overlay_of(world, **settings):
    surface = pygame.Surface((640, 320))
    tools.draw_debug(surface, world, **settings)
    return lambda x, y: surface.get_at((x, y))[:3] != (0, 0, 0)


def test_cones_stop_at_their_own_floors_walls_and_shut_doors_and_at_cover_when_crouching():
    world = keep.world()
    _, guard, monk = world.agents
    behind_the_door, behind_the_crate = (260, 145), (380, 230)
    assert overlay_of(world, agent=monk)(190, 135)
    assert not overlay_of(world, agent=monk)(*behind_the_door)
    assert not overlay_of(world)(*behind_the_crate)
    world.level = world.level.with_door_open("study")
    world.set_stance(guard, None)
    assert overlay_of(world, floor=keep.UPSTAIRS)(*behind_the_door)
    assert not overlay_of(world, agent=monk, floor=0)(*behind_the_door)
    assert overlay_of(world)(*behind_the_crate)
    with pytest.raises(OutwitError, match="heights 0, 128"):
        overlay_of(world, floor=1)


def test_the_window_follows_a_person_upstairs_who_clicked_on_that_floor():
    world = bt.World(keep.level())
    you = world.spawn(lambda: bt.Wait(99), (60, 60, 0), speed=200, radius=12)
    game = SimpleNamespace(world=world, done=False, step=lambda: world.step(0.1))
    controls = scenes.Controls(avatar=you, walk=you.move_to, stride=30)
    person = Person(SimpleNamespace(make=lambda *_: game, controls=lambda _: controls), {})
    person.press("tab")
    person.press("tab")
    person.click((120, 100))
    person.press("tab")
    assert "Floor 0, following" in person.labels
    person.wait(3)
    assert (you.position, person.session.floor) == (pytest.approx((120, 100, 128)), 128)
    person.press("up")
    person.wait(0.3)
    assert (you.position[1] > 120, you.position[2]) == (True, 128)
