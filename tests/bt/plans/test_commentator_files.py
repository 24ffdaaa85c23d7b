"""Lines files, what is learned, and saved worlds."""

import functools
import json
from pathlib import Path

import pytest

from outwit import bt
from outwit.bt.plans import commentator
from outwit.bt.plans.commentator import Commentator, Lines, PlayerModel, Temperament
from outwit.common import OutwitError

LINES = Path(__file__).parents[2] / "samples" / "lines-1.toml"
LEARNED = LINES.with_name("commentator-1.json")
SAVED_AS = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r\n")]


def in_the_hall(lines, item="key"):
    world, mind = bt.World(), Commentator({item: 1})
    world.spawn(functools.partial(commentator.commentate, lines), board={"mind": mind})
    mind.arrive("hall")
    mind.discover(item, "item")
    mind.discover("take key", "action", gives=item)
    mind.discover("sit", "action")
    mind.offer(["take key", "sit"], 0)
    return world


def heard(world):
    for _ in range(6):
        world.step(10)
    return [speech.text for speech in world.agents[0].board["mind"].take_speech()]


def resaved(sample, folder, encoding="utf-8", newline="\n", change=("", "")):
    text = sample.read_text(encoding="utf-8")
    assert change[0] in text
    (folder / sample.name).write_text(text.replace(*change), encoding=encoding, newline=newline)
    return folder / sample.name


@pytest.mark.parametrize(("encoding", "newline"), SAVED_AS)
def test_a_translation_is_spoken_however_it_was_saved(encoding, newline, tmp_path):
    advice, *remarks = heard(in_the_hall(resaved(LINES, tmp_path, encoding, newline)))
    assert advice == "Tu devrais prendre la clé."
    assert sorted(remarks) == ["Déjà 0 décisions {au total}.", "La clé ! Quelle merveille.", "Voilà donc l'entrée."]


@pytest.mark.parametrize(("cooperation", "start"), [(-0.2, "Prendre la clé, si"), (0.9, "Tu devrais")])
def test_a_tone_has_its_own_lines_or_else_the_plain_ones(cooperation, start):
    world = in_the_hall(LINES)
    world.agents[0].board["mind"].player = PlayerModel(decisions=5, cooperation=cooperation)
    assert heard(world)[0].startswith(start)


def test_a_liar_claims_to_dislike_what_it_wants(tmp_path):
    lines = resaved(LINES, tmp_path, change=("liked =", 'disliked = ["Pouah, {item}."]\nliked ='))
    world, mind = bt.World(), Commentator.load(LEARNED)
    world.spawn(functools.partial(commentator.commentate, lines), board={"mind": mind})
    mind.gain("key")
    mind.discover("sit", "action")
    mind.offer(["sit"], 0)
    assert "Pouah, la clé." in heard(world)


def test_braces_in_a_name_stay_text():
    assert "{place.__class__} ! Quelle merveille." in heard(in_the_hall(LINES, item="{place.__class__}"))


def test_a_line_that_names_no_subject_is_said_once_whatever_the_subject(tmp_path):
    world = in_the_hall(resaved(LINES, tmp_path, change=("Tiens, {item}.", "Tiens.")))
    for item in ("spoon", "fork"):
        world.agents[0].board["mind"].gain(item)
    assert heard(world).count("Tiens.") == 1


def test_the_example_for_writers_loads_as_the_bundled_lines_and_overwrites_nothing(tmp_path):
    assert Lines.load(Lines.write_example(tmp_path / "mine.toml")) == Lines.load()
    with pytest.raises(OutwitError, match="already exists"):
        Lines.write_example(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("devrais {action}", "devrais {acton}", r'line 1 of plain in \[suggestion\].*Did you mean "action"'),
        ("donc {place}", "donc {item}", r'\[place\].*no placeholder "item"'),
        ("{place}", "{place.__class__}", "no placeholder"),
        ("{place}", "{place[0]}", "no placeholder"),
        ("{place}", "{}", "no placeholder"),
        ("{place}", "{place!r}", r"Write \{place\}"),
        ("{place}", "{place:>99}", r"Write \{place\}"),
        ("{place}", "{place", "unmatched brace"),
        ("devrais {action}", "devrais", r"Put \{action\} in it"),
        ("sour =", "suor =", 'Did you mean "sour"'),
        ("[warning]", "[warnings]", 'Did you mean "warning"'),
        ("[reaction]", "[[reaction]]", "must be a section"),
        ('["Ça alors."]', "[]", r"no plain lines in \[reaction\]"),
        ('["Ça alors."]', "[3]", "some text in quotes"),
        ('"la clé"', "3", r'"key" in \[names\]'),
        ('"la clé"', "“la clé”", "not valid TOML.*line 25"),
        ("outwit_lines = 1", "outwit_lines = 2", "Upgrade Outwit"),
        ("outwit_lines = 1", "", "not a lines file"),
    ],
)
def test_a_bad_lines_file_is_reported_at_load(old, new, message, tmp_path):
    with pytest.raises(OutwitError, match=f"lines-1.toml.*{message}"):
        Lines.load(resaved(LINES, tmp_path, change=(old, new)))


@pytest.mark.parametrize(("encoding", "newline"), SAVED_AS)
def test_what_was_learned_loads_however_it_was_saved(encoding, newline, tmp_path):
    mind = Commentator.load(resaved(LEARNED, tmp_path, encoding, newline))
    assert (mind.ranking, mind.lying, mind.player) == ({}, True, PlayerModel(2.5, 12, -0.5, 0.125, 10, 2))
    assert json.loads(mind.save(tmp_path / "again.json").read_bytes()) == json.loads(LEARNED.read_bytes())
    mind.arrive("café")
    mind.discover("escape", "action")
    mind.feedback("escape", -1)
    assert mind.ranking == {"escape": 0.5, "café": -0.25}


def test_a_stored_liar_is_honest_if_its_temperament_says_so():
    assert not Commentator.load(LEARNED, Temperament(may_lie=False)).lying


def test_a_new_game_keeps_what_a_file_keeps_and_nothing_else(tmp_path):
    world = in_the_hall(None)
    mind = world.agents[0].board["mind"]
    world.step(3)
    mind.chose("sit", 3)
    mind.feedback("sit", -1)
    before = mind.save(tmp_path / "mind.json").read_bytes()
    mind.new_game()
    assert (mind.ranking, heard(world), mind.save(tmp_path / "mind.json").read_bytes()) == ({}, [], before)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"key": 0.5', '"key": "high"', 'importance of "key"'),
        ('"key": 0.5', '"key": NaN', 'importance of "key"'),
        ('"key": 3', '"key": -1', 'lessons of "key"'),
        ('"followed": 2', '"followed": 11', "followed must be a number from 0 to 10"),
        ('"impact"', '"impakt"', 'Did you mean "impact"'),
        ('"importances"', '"importance"', 'Did you mean "importances"'),
        ("true", '"yes"', "true or false"),
        ("true", "", "not valid JSON"),
        ('"outwit_commentator": 1', '"outwit_commentator": 3', "Upgrade Outwit"),
        ("outwit_commentator", "outwit_save", "not a commentator's file"),
    ],
)
def test_a_bad_file_of_what_was_learned_is_reported(old, new, message, tmp_path):
    with pytest.raises(OutwitError, match=f"commentator-1.json.*{message}"):
        Commentator.load(resaved(LEARNED, tmp_path, change=(old, new)))


def test_a_world_saved_with_lines_in_its_factory_and_speech_unheard_goes_on_the_same(tmp_path):
    world = in_the_hall(Lines.load(LINES))
    world.step(10)
    world.step(10)
    path = world.save(tmp_path / "save.json")
    loaded = bt.World.load(path, None, [commentator.commentate], types=commentator.SAVED_TYPES)
    said = heard(world)
    assert (heard(loaded), len(said)) == (said, 4)
