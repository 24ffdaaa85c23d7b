"""Writing, storing and learning tables."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from outwit.bt.plans import bayes
from outwit.common import OutwitError

SAMPLE = Path(__file__).parents[2] / "samples" / "tables-1.json"
CAST = {
    "elf": {"ally": True, "health": 0, "armour": "cloth"},
    "orc": {"ally": False, "health": 2, "armour": "plate"},
}
SAMPLE_JOINT = np.array([[0.4 * 0.7, 0, 0], [0, 2 * 0.6 / 3 * 0.75, 2 * 0.6 / 3 * 0.25]]) / 0.68
VARIABLES = [bayes.Variable("ally"), bayes.Variable("health", range(3), given=["ally"])]


def joint(tables):
    return tables.infer(bayes.Situation(CAST, "orc")).joint


def health_row(tables, ally):
    """With one character at each level and nothing else to tell them apart, P(target) is the row itself."""
    cast = {level: {"ally": ally, "health": level} for level in range(3)}
    return list(tables.infer(bayes.Situation(cast)).targets.values())


def test_the_more_specific_row_wins_whatever_the_order():
    tables = bayes.Tables(["jab"], VARIABLES, target={"health|ally = true": [0.7, 0.2, 0.1], "health": {2: 0.5}})
    assert health_row(tables, True) == pytest.approx([0.7, 0.2, 0.1])
    assert health_row(tables, False) == pytest.approx([0.25, 0.25, 0.5])


def test_soft_evidence_keeps_the_proportions_of_the_other_values_and_the_original():
    tables = bayes.Tables(["jab"], VARIABLES, target={"health | ally=true": [0.7, 0.2, 0.1], "health": [1, 0, 0]})
    revised = tables.revised(target={"health": {0: 0.4}})
    assert health_row(revised, True) == pytest.approx([0.4, 0.4, 0.2])
    assert health_row(revised, False) == pytest.approx([0.4, 0.3, 0.3])
    assert health_row(tables, True) == pytest.approx([0.7, 0.2, 0.1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": {"health": [0.5, 0.3, 0.1]}}, 'row "health" of the target: .* add up to 0.9'),
        ({"target": {"health": {0: 0.8, 1: 0.3}}}, "add up to 1.1"),
        ({"target": {"health": [1.5, -0.5, 0]}}, "from 0 to 1"),
        ({"target": {"health": [math.nan, 0.5, 0.5]}}, "not nan"),
        ({"target": {"health": [0.5, 0.5]}}, "Give 3 probabilities"),
        ({"target": {"health": {3: 0.5}}}, 'no value "3"'),
        ({"target": {"helth": {}}}, 'Did you mean "health"'),
        ({"target": {"ally | health=1": {}}}, 'no parent "health"'),
        ({"target": {"health | ally": {}}}, "Name each condition once"),
        ({"skill": {"jab": {"ally": [0, 0]}}}, 'row "ally" of jab: .* add up to 0'),
        ({"skill": {"jabs": {}}}, 'Did you mean "jab"'),
        ({"skill": {"jab": {}}, "groups": {"attack": ["jab"]}}, "Write them under attack"),
        ({"groups": {"a": ["jab"], "b": ["jab"]}}, "groups a and b"),
        ({"groups": {"jab": ["heal"]}}, "both a group and a skill"),
        ({"prior": [0.9, 0.9]}, "prior of the skills"),
        ({"persistence": 0}, "above zero"),
        ({"skills": []}, "at least one"),
        ({"skills": "jab"}, "must be a list"),
        ({"skills": ["jab", "jab"]}, "twice"),
        ({"variables": VARIABLES[::-1]}, "declared before"),
        ({"variables": bayes.VARIABLES, "target": {"resists": {"fire": 1}}}, "skill_only"),
        ({"variables": [bayes.Variable("ally", skill_only=True), VARIABLES[1]]}, "skill_only too"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(arguments, message):
    with pytest.raises(OutwitError, match=message):
        bayes.Tables(**{"skills": ["jab", "heal"], "variables": VARIABLES} | arguments)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_format_opens_however_it_was_saved(encoding, tmp_path):
    (tmp_path / "tables.json").write_text(SAMPLE.read_text(), encoding, newline="\r\n")
    np.testing.assert_allclose(joint(bayes.Tables.load(tmp_path / "tables.json")), SAMPLE_JOINT)


def test_saved_tables_load_the_same_and_have_a_row_on_each_line(tmp_path):
    path = bayes.Tables.load(SAMPLE).save(tmp_path / "tables.json")
    np.testing.assert_allclose(joint(bayes.Tables.load(path)), SAMPLE_JOINT)
    assert '    "health | ally=true": {"0": 0.7, "1": 0.2, "2": 0.1}' in path.read_text().splitlines()
    assert bayes.Tables.load(path).save(tmp_path / "again.json").read_text() == path.read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"outwit_tables": 2}, "Upgrade"), ({"targets": {}}, 'Did you mean "target"'), ({"prior": [1, 1, 1]}, "up to 3")],
)
def test_a_bad_file_is_named(change, message, tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(OutwitError, match=rf"bad\.json.*{message}"):
        bayes.Tables.load(tmp_path / "bad.json")


def damaged(value):
    """Copies of some JSON, each with one part missing or of the wrong kind."""
    yield from (None, "x", 7, [], [[]], {}, {"x": {}})
    if isinstance(value, dict):
        for key in value:
            yield {other: each for other, each in value.items() if other != key}
            yield from (value | {key: part} for part in damaged(value[key]))
    elif isinstance(value, list):
        yield from ([part, *value[1:]] for part in damaged(value[0]))


@pytest.mark.parametrize(
    ("sample", "use"),
    [
        (SAMPLE, lambda path: bayes.Tables.load(path)),
        (
            SAMPLE.with_suffix(".choices.json"),
            lambda path: bayes.learn(bayes.load_choices(path), bayes.Tables.load(SAMPLE), rounds=0),
        ),
    ],
)
def test_a_damaged_file_loads_or_raises_our_error(sample, use, tmp_path):
    refused = 0
    for content in damaged(json.loads(sample.read_text())):
        (tmp_path / "file.json").write_text(json.dumps(content))
        try:
            use(tmp_path / "file.json")
        except OutwitError:
            refused += 1
    assert refused > 80


def test_recorded_choices_of_the_first_format_open_and_save_the_same(tmp_path):
    (choice,) = bayes.load_choices(SAMPLE.with_suffix(".choices.json"))
    assert (choice.target, choice.skill, choice.situation.previous) == ("orc", "jab", "elf")
    assert choice.situation.unavailable == {"orc": {"smash": "cooling down"}}
    assert bayes.load_choices(bayes.save_choices(tmp_path / "play.json", [choice])) == [choice]


def test_the_first_count_gives_the_worked_numbers():
    cast = {"elf": {"ally": True}, "orc": {"ally": False}, "imp": {"ally": False}}
    moves = [(None, "orc", "jab"), ("orc", "orc", "jab"), ("orc", "orc", "jab"), ("orc", "elf", "heal")]
    choices = [bayes.Choice(bayes.Situation(cast, before), target, skill) for before, target, skill in moves]
    tables = bayes.learn(choices, bayes.Tables(["jab", "heal"], VARIABLES[:1]), smoothing=1, rounds=0)
    belief = tables.infer(bayes.Situation(cast))
    # P(foe | target) = P(jab) = (3 + 1) / (4 + 2), P(foe | jab) = 4 / 5 and P(foe | heal) = 1 / 3.
    assert belief.targets == pytest.approx({"elf": 0.2, "orc": 0.4, "imp": 0.4}, rel=1e-3)
    assert belief.joint[1, 0] / 0.4 == pytest.approx((2 / 3 * 4 / 5) / (2 / 3 * 4 / 5 + 1 / 3 * 1 / 3), rel=1e-3)
    # It stayed twice, and moved once to one of two others.
    assert tables.persistence == pytest.approx((2 + 1) / (1 / 2 + 1))


def test_recounting_recovers_a_player_from_lopsided_situations_where_the_first_count_does_not():
    player = bayes.Tables(
        ["heal", "jab", "smash"],
        VARIABLES,
        groups={"attack": ["jab", "smash"]},
        target={"ally": {False: 0.6}, "health | ally=true": [0.8, 0.15, 0.05]},
        skill={"heal": {"ally": {True: 0.9}}, "attack": {"ally": {True: 0.1}}},
        prior=[0.4, 0.1, 0.5],
        persistence=3,
    )
    rng, choices = np.random.default_rng(3), []
    for _ in range(1500):
        cast = {who: {"ally": who < 3, "health": rng.choice(3, p=[0.1, 0.2, 0.7])} for who in range(4)}
        cooling = {who: {"smash": "cooling down"} for who in cast} if rng.random() < 0.7 else {}
        situation = bayes.Situation(cast, rng.integers(4), cooling)
        choices.append(bayes.Choice(situation, *player.infer(situation).sample(rng)))

    def error(tables):
        situations = [each.situation for each in choices[:100]]
        return np.mean([abs(tables.infer(each).joint - player.infer(each).joint).sum() / 2 for each in situations])

    learned = bayes.learn(choices, player)
    assert error(learned) < 0.06 < 0.25 < error(bayes.learn(choices, player, rounds=0))
    assert learned.persistence == pytest.approx(3, rel=0.15)
    assert learned.groups == player.groups


def test_what_was_never_seen_stays_possible():
    choices = [bayes.Choice(bayes.Situation(CAST), "orc", "jab")] * 50
    learned = bayes.learn(choices, bayes.Tables.load(SAMPLE))
    assert learned.infer(bayes.Situation(CAST)).best() == ("orc", "jab")
    assert (joint(learned) > 0).all()


def test_bad_recordings_are_refused():
    like, situation = bayes.Tables.load(SAMPLE), bayes.Situation(CAST, unavailable={"orc": {"jab": "cooling down"}})
    with pytest.raises(OutwitError, match="no choices"):
        bayes.learn([], like)
    with pytest.raises(OutwitError, match=r'Choice 1: .*no skill "kick"'):
        bayes.learn([bayes.Choice(situation, "orc", "kick")], like)
    with pytest.raises(OutwitError, match="before the skill is used"):
        bayes.Choice(situation, "orc", "jab")
