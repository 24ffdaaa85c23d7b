"""Learning needs from what is on offer, and doubting that anyone is listening."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

from outwit import bt
from outwit.bt.plans import commentator
from outwit.bt.plans.commentator import Commentator, Temperament, Wariness
from outwit.common import OutwitError

SAMPLE = Path(__file__).parents[2] / "samples" / "commentator-2.json"
ROOMS, ITEMS = ["vault", "attic", "shed", "well"], ["key", "lamp", "spoon", "rope", "mop"]


def talker(mind):
    """A function that makes an offer, and returns the advice on it or None."""
    world = bt.World()
    world.spawn(commentator.commentate, board={"mind": mind})

    def advice(choices):
        mind.offer(choices, world.time)
        world.step(0)
        return next((each for each in mind.take_speech() if each.kind in ("suggestion", "warning")), None)

    advice.reason = lambda: world.agents[0].decisions["advice"].reason
    return advice


def heist(mind, lies_in, needs):
    """An obedient player's choices until the vault is open. Every room leads to every other."""
    mind.new_game()
    advice, room, held, done = talker(mind), "hall", set(), []
    mind.arrive(room)
    for each in ROOMS:
        mind.discover(each, "place")
        mind.discover(f"go {each}", "action", gives=each)
    while "open" not in done and len(done) < 40:
        here = [item for item in ITEMS if lies_in[item] == room and item not in held]
        for item in here:
            mind.discover(item, "item")
            mind.discover(f"take {item}", "action", needs=[room], gives=item)
        if room == "vault":
            mind.discover("open", "action", learn_needs=True)
        choices = [f"take {item}" for item in here] + [f"go {each}" for each in ROOMS if each != room]
        speech = advice(choices + ["open"] * (room == "vault" and needs <= held))
        if speech is None:
            break
        done.append(speech.about)
        mind.chose(speech.about, 0)
        verb, _, thing = speech.about.partition(" ")
        room, held = thing if verb == "go" else room, held | {thing} if verb == "take" else held
    return done


@pytest.mark.parametrize("seed", range(24))
def test_it_opens_any_lock_of_up_to_three_items_and_never_rules_out_a_true_need(seed):
    rng, mind = np.random.default_rng(seed), Commentator({"open": 1})
    needs = set(rng.choice(ITEMS, seed % 4, replace=False).tolist())
    for _ in range(4):
        assert heist(mind, dict(zip(ITEMS, rng.choice(ROOMS, 5).tolist(), strict=True)), needs)[-1] == "open"
        assert mind.needs_of("open")[0] == "vault"
        assert needs <= set(mind.needs_of("open"))


LAYOUT = {"key": "shed", "lamp": "attic", "spoon": "attic", "rope": "well", "mop": "vault"}


def test_once_it_knows_the_key_it_takes_nothing_else_and_goes_to_the_lock_last(tmp_path):
    mind = Commentator({"open": 1})
    assert "take mop" not in heist(mind, LAYOUT, {"key"})
    assert mind.needs_of("open") == ("vault", "lamp", "spoon", "key")
    tomorrow = Commentator.load(mind.save(tmp_path / "mind.json"))
    assert heist(tomorrow, LAYOUT, {"key"}) == ["go attic", "go shed", "take key", "go vault", "open"]
    assert tomorrow.needs_of("open") == ("vault", "key")


def test_it_learns_anew_when_the_lock_is_changed():
    mind = Commentator({"open": 1})
    for key in ("key", "rope", "rope"):
        assert heist(mind, LAYOUT, {key})[-1] == "open"
    assert mind.needs_of("open") == ("vault", "rope")


def test_it_gives_up_on_a_lock_that_nothing_opens():
    done = heist(Commentator({"open": 1}), LAYOUT, {"a miracle"})
    assert len(done) < 20
    assert {f"take {item}" for item in ITEMS} <= set(done)


def test_an_unmet_given_need_or_being_done_explains_an_absence_and_only_given_needs_get_credit():
    mind = Commentator()
    mind.discover("wait", "action"), mind.discover("coin", "item")
    mind.discover("buy", "action", needs=["coin"], learn_needs=True)
    mind.gain("permit"), mind.offer(["wait"], 0)
    mind.gain("coin"), mind.offer(["buy", "wait"], 0), mind.chose("buy", 0), mind.offer(["wait"], 0)
    assert mind.needs_of("buy") == ("coin", "permit")
    mind.feedback("buy", 1)
    assert (mind.ranking["coin"], mind.ranking["permit"]) == (0.5, 0)


def errands(mind, letters, gives_place=False):
    """Two choices each time: o obeys and d defies. Returns H for honest advice, L for a lie and . for none."""
    advice, said = talker(mind), ""
    for letter in letters:
        number = mind.player.decisions
        wanted, target = f"errand {number}", f"place {number}"
        mind.discover("sit", "action")
        mind.discover(target, "place" if gives_place else "item", importance=0.1 + number / 100)
        mind.discover(wanted, "action", gives=target)
        speech = advice([wanted, "sit"])
        said += "." if speech is None else "H" if speech.kind == "suggestion" else "L"
        mind.chose(wanted if speech and (said[-1] == "H") == (letter == "o") else "sit", 0)
    return said, advice.reason()


@pytest.mark.parametrize("letters", ["ddod", "dddoo", "oodd", "ddooo"])
def test_its_attention_equals_a_sum_over_every_history_of_the_player(letters):
    wariness = Wariness(whim=0.3, caught=0.4, forgiven=0.2)
    mind = Commentator(wariness=wariness)
    said, _ = errands(mind, letters)
    weights = np.zeros(2)
    for defies, *hears in itertools.product((False, True), repeat=1 + len(letters)):
        weight, listens = 0.5, 1.0
        for word, letter, heard in zip(said, letters, hears, strict=True):
            listens *= 0.6 if word == "L" else 1
            as_is_their_way = (letter == "d") == defies
            weight *= listens * (0.15 + 0.7 * as_is_their_way) if heard else (1 - listens) * 0.5
            listens = 1.0 if heard else 0.2
        weights += weight * listens, weight
    # The sum leaves out the small chance that the player changes their ways.
    assert mind.attention == pytest.approx(weights[0] / weights[1], abs=0.03)


def test_when_its_lies_stop_working_it_keeps_quiet_over_small_matters_and_later_tries_again():
    said, reason = errands(Commentator(wariness=Wariness()), "dddoo", gives_place=True)
    assert said == "HLLL."
    assert "saves its lies" in reason
    assert "L" in errands(Commentator(wariness=Wariness()), "dddo" + "d" * 8, gives_place=True)[0][5:]
    assert errands(Commentator(wariness=Wariness()), "dddoo")[0] == "HLLLL"


def test_a_wary_commentator_never_lies_to_one_who_obeys_nor_tempts_a_defier_if_it_may_not_lie():
    assert errands(Commentator(wariness=Wariness()), "ooodoo")[0] == "HHHHHH"
    assert errands(Commentator(None, Temperament(may_lie=False), Wariness()), "ddd")[0] == "H.."


def test_one_that_may_not_lie_tries_again_in_time():
    assert "H" in errands(Commentator(None, Temperament(may_lie=False), Wariness()), "d" + "o" * 30)[0][1:]


def test_the_stored_sample_opens_whole(tmp_path):
    mind = Commentator.load(SAMPLE, wariness=Wariness())
    assert (mind.needs_of("open"), mind.lying) == (("vault", "clé", "spoon"), True)
    assert json.loads(mind.save(tmp_path / "again.json").read_bytes()) == json.loads(SAMPLE.read_bytes())


def test_a_file_of_the_first_format_tells_a_wary_commentator_whom_it_faces():
    assert Commentator.load(SAMPLE.with_name("commentator-1.json"), wariness=Wariness()).lying


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"suspects": ["clé", "spoon"]', '"suspects": "spoon"', "must list their items"),
        ('[["spoon"]]', '["spoon"]', "must list their items"),
        ('[["spoon"]]', "3", "list of lists"),
        ('"place": "vault"', '"plaec": "vault"', 'Did you mean "place"'),
        ('"vault"', "7", "must be some text"),
        ("0.875", "2", "defiance must be"),
    ],
)
def test_bad_clues_in_a_file_are_reported(old, new, message, tmp_path):
    (tmp_path / "bad.json").write_text(SAMPLE.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(OutwitError, match=f"bad.json.*{message}"):
        Commentator.load(tmp_path / "bad.json")


def test_bad_arguments_are_named():
    with pytest.raises(OutwitError, match="Only an action"):
        Commentator().discover("key", "item", learn_needs=True)
    with pytest.raises(OutwitError, match="wariness must be"):
        Commentator(wariness=True)
    with pytest.raises(OutwitError, match="whim"):
        Wariness(whim=0)
