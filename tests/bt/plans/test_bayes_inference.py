"""The joint, the pair that is taken from it, and its explanation."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from outwit.bt.plans import bayes
from outwit.common import OutwitError


def random_model(rng):
    """Small variables with random parents, and their tables as plain dictionaries keyed by the parents' values."""
    variables = []
    for name in "abc"[: rng.integers(1, 4)]:
        given = [each.name for each in variables if rng.random() < 0.6]
        skill_only = bool(rng.random() < 0.25) or any(each.skill_only for each in variables if each.name in given)
        variables.append(bayes.Variable(name, range(rng.integers(2, 4)), given=given[::-1], skill_only=skill_only))
    sizes = {each.name: len(each.values) for each in variables}

    def tables(variables):
        return {
            (each, parents): rng.dirichlet(np.ones(sizes[each.name]))
            for each in variables
            for parents in itertools.product(*(range(sizes[name]) for name in each.given))
        }

    target = tables([each for each in variables if not each.skill_only])
    return variables, target, {owner: tables(variables) for owner in ("x", "pair")}


def as_rows(tables):
    return {
        each.name + " | " * bool(parents) + ", ".join(map("{}={}".format, each.given, parents)): row
        for (each, parents), row in tables.items()
    }


def likelihood(tables, variables, states, target):
    """The full product over every character, with the uniform factors of those that are not the target."""
    return math.prod(
        tables[each, tuple(state[name] for name in each.given)][state[each.name]]
        if place == target
        else 1 / len(each.values)
        for place, state in enumerate(states)
        for each in variables
    )


@pytest.mark.parametrize("seed", range(40))
def test_the_joint_matches_a_full_enumeration(seed):
    rng = np.random.default_rng(seed)
    variables, target, skill = random_model(rng)
    count, prior, persistence = rng.integers(1, 4), rng.dirichlet(np.ones(3)), rng.uniform(0.2, 5)
    previous = None if seed % 4 == 0 else int(rng.integers(count))
    seen = [{each.name: int(rng.choice(each.values)) for each in variables} for _ in range(count)]
    for_target = [each for each in variables if not each.skill_only]

    targets, skills = np.zeros(count), np.zeros((count, 3))
    for before, now in itertools.product(range(count), repeat=2):
        if previous is None or before == previous:
            transition = (persistence if now == before else 1) / (persistence + count - 1)
            targets[now] += transition / count * likelihood(target, for_target, seen, now)
    for now, (column, owner) in itertools.product(range(count), enumerate(["x", "pair", "pair"])):
        skills[now, column] = prior[column] / count * likelihood(skill[owner], variables, seen, now)
    expected = (targets / targets.sum())[:, None] * skills / skills.sum(axis=1, keepdims=True)

    tables = bayes.Tables(
        ["x", "y", "z"],
        variables,
        groups={"pair": ["y", "z"]},
        target=as_rows(target),
        skill={owner: as_rows(rows) for owner, rows in skill.items()},
        prior=prior,
        persistence=persistence,
    )
    belief = tables.infer(bayes.Situation(dict(enumerate(seen)), previous))
    np.testing.assert_allclose(belief.joint, expected, rtol=1e-9, atol=0)
    assert list(belief.skills.values()) == pytest.approx(expected.sum(axis=0), rel=1e-9)
    assert belief.groups == pytest.approx({"pair": expected[:, 1:].sum()}, rel=1e-9)


SIDES = [bayes.Variable("ally")]
DUEL = bayes.Tables(
    ["heal", "jab", "smash"],
    SIDES,
    target={"ally": {False: 0.6}},
    skill={"heal": {"ally": {True: 1}}, "jab": {"ally": {False: 1}}, "smash": {"ally": {False: 1}}},
    prior=[0.4, 0.35, 0.25],
)
CAST = {"elf": {"ally": True}, "orc": {"ally": False}}


def duel(**unavailable):
    return DUEL.infer(bayes.Situation(CAST, unavailable=unavailable))


def test_the_previous_target_has_a_prior_of_four_tenths_and_six_others_one_tenth():
    belief = bayes.Tables(["jab"], SIDES, persistence=4).infer(
        bayes.Situation(dict.fromkeys("abcdefg", CAST["orc"]), "c")
    )
    assert list(belief.targets.values()) == pytest.approx([0.1, 0.1, 0.4, 0.1, 0.1, 0.1, 0.1])


def test_a_previous_target_that_has_gone_counts_as_none():
    belief = DUEL.revised(persistence=9).infer(bayes.Situation(CAST, "ghost"))
    assert belief.targets == pytest.approx({"elf": 0.4, "orc": 0.6})


def test_the_best_pair_need_not_be_on_the_likeliest_target():
    belief = duel()
    np.testing.assert_allclose(belief.joint, [[0.4, 0, 0], [0, 0.35, 0.25]])
    assert belief.best() == ("elf", "heal")


def test_the_next_best_pair_is_taken_when_the_best_is_unavailable():
    belief = duel(elf={"heal": "cooling down"})
    assert belief.best() == ("orc", "jab")
    np.testing.assert_allclose(belief.joint, duel().joint)
    np.testing.assert_allclose(belief.chances, [[0, 0, 0], [0, 35 / 60, 25 / 60]])


def test_draws_follow_the_joint_among_the_available_pairs():
    belief, rng = duel(orc={"jab": "out of range"}), np.random.default_rng(1)
    drawn = Counter(belief.sample(rng) for _ in range(2000))
    assert drawn.keys() == {("elf", "heal"), ("orc", "smash")}
    assert drawn["elf", "heal"] / 2000 == pytest.approx(40 / 65, abs=0.03)


def test_there_is_no_pair_when_all_that_have_a_chance_are_unavailable():
    belief = duel(elf={"heal": "short of mana"}, orc={"jab": "", "smash": "out of range"})
    assert belief.best() is belief.sample(np.random.default_rng(0)) is belief.explain().choice is None
    assert not belief.chances.any()
    assert "no available pair" in belief.explain().reason


def test_there_is_no_pair_without_characters():
    belief = DUEL.infer(bayes.Situation({}))
    assert belief.best() is belief.sample(np.random.default_rng(0)) is None
    assert (belief.joint.shape, belief.impossible) == ((0, 3), False)
    assert "nobody" in repr(belief)


def test_impossible_evidence_falls_back_on_the_priors():
    tables = DUEL.revised(target={"ally": {False: 1}}, persistence=3)
    belief = tables.infer(bayes.Situation({"elf": CAST["elf"], "imp": CAST["elf"]}, "imp"))
    assert belief.impossible
    np.testing.assert_allclose(belief.joint, np.outer([0.25, 0.75], [0.4, 0.35, 0.25]))
    assert "priors alone" in belief.explain().reason
    assert all(math.isfinite(term.value) for option in belief.explain().options for term in option.terms)


def test_a_character_on_which_no_skill_is_possible_is_never_the_target():
    belief = DUEL.revised(skill={"heal": {"ally": {False: 1}}}).infer(bayes.Situation(CAST))
    assert belief.targets == pytest.approx({"elf": 0, "orc": 1})
    assert not belief.impossible


def test_probabilities_too_small_for_a_float_still_rank():
    variables = [bayes.Variable(f"v{number}") for number in range(50)]
    tables = bayes.Tables(["jab"], variables, target={each.name: {True: 1e-20} for each in variables})
    odd = dict.fromkeys((each.name for each in variables), True)
    cast = {"oddest": odd, "odd": odd | {"v0": False}, "plain": dict.fromkeys(odd, False)}
    belief = tables.infer(bayes.Situation(cast, unavailable={"plain": {"jab": "out of range"}}))
    assert belief.best() == belief.sample(np.random.default_rng(0)) == ("odd", "jab")


def test_a_decision_gives_every_pair_with_its_terms_and_what_ruled_it_out():
    decision = duel(elf={"heal": "cooling down"}).explain()
    assert (decision.choice.label, decision.choice.score) == ("jab on orc", pytest.approx(35 / 60))
    terms = {term.name: term.value for term in decision.choice.terms}
    assert terms == pytest.approx({"P(target)": 0.6, "P(skill | target)": 35 / 60, "previous": 1, "ally": 1.2 / 0.6})
    assert [each.ruled_out for each in decision.options[:2]] == ["cooling down", "the tables give it no chance"]
    assert "ally=false" in decision.reason
    assert "heal on elf is likelier but ruled out (cooling down)" in decision.reason


@pytest.mark.parametrize(
    ("characters", "unavailable", "message"),
    [
        ({"elf": {}}, {}, 'elf has no value for "ally"'),
        ({"elf": {"ally": "ture"}}, {}, 'elf: .* Did you mean "true"'),
        ({"elf": {"ally": math.nan}}, {}, 'no value "nan"'),
        ({"elf": {"ally": [1]}}, {}, "elf: "),
        (CAST, {"elf": {"hael": "far"}}, 'Did you mean "heal"'),
        (CAST, {"elk": {}}, 'Did you mean "elf"'),
        (CAST, {"elf": ["heal"]}, "map skills to reasons"),
        (["elf"], {}, "must be a mapping"),
    ],
)
def test_bad_evidence_is_named(characters, unavailable, message):
    with pytest.raises(OutwitError, match=message):
        DUEL.infer(bayes.Situation(characters, unavailable=unavailable))
