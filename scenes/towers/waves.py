"""Who comes, and when. Each enemy follows from the seed and its number, so paired games meet the same ones."""

import itertools
import random

from .pieces import BOUNDS, BREEDS, LANES, Enemy

FIRST_WAVE, WAVE_PERIOD = 15.0, 15.0
MARCH_IN = 8.0
"""The seconds over which a wave arrives."""

_NAMES = list(BREEDS)
_SHARES = list(itertools.accumulate(breed.share for breed in BREEDS.values()))


def size(wave: int) -> int:
    return 3 + wave // 2


def toughness(wave: int) -> float:
    return 1 + 0.2 * wave


def arrival(wave: int, place: int) -> float:
    return FIRST_WAVE + WAVE_PERIOD * wave + MARCH_IN * place / size(wave)


def recruit(seed: int, wave: int, place: int, number: int) -> Enemy:
    rng = random.Random((seed << 32) + (wave << 16) + place)
    (breed,) = rng.choices(_NAMES, cum_weights=_SHARES)
    health = BREEDS[breed].health * toughness(wave)
    return Enemy(number, breed, BOUNDS[2], rng.choice(LANES), health, health)
