"""Who comes, and when. Each enemy follows from the seed and its number, so paired games meet the same ones."""

import functools
import itertools
import random

from .pieces import BOUNDS, BREEDS, LANES, Enemy

FIRST_WAVE, WAVE_PERIOD = 15.0, 10.0
MARCH_IN = 6.0
"""The seconds over which a wave arrives."""

_NAMES = list(BREEDS)
_SHARES = list(itertools.accumulate(breed.share for breed in BREEDS.values()))


def size(wave: int) -> int:
    return 3 + wave // 3


def toughness(wave: int, steepness: float = 1.0) -> float:
    return 1 + 0.3 * steepness * wave


def fury(wave: int) -> float:
    """What the damage of all enemies to buildings is multiplied by, once so many waves have come."""
    return 1 + 0.05 * wave


def arrival(wave: int, place: int) -> float:
    return FIRST_WAVE + WAVE_PERIOD * wave + MARCH_IN * place / size(wave)


def recruit(seed: int, wave: int, place: int, number: int, steepness: float = 1.0) -> Enemy:
    breed, lane = _draw(seed, wave, place)
    health = BREEDS[breed].health * toughness(wave, steepness)
    return Enemy(number, breed, BOUNDS[2], lane, health, health)


@functools.lru_cache(maxsize=64)
def _draw(seed: int, wave: int, place: int) -> tuple[str, float]:
    """Every simulation of a decision asks for the same few, and seeding a generator is slow."""
    rng = random.Random((seed << 32) + (wave << 16) + place)
    return rng.choices(_NAMES, cum_weights=_SHARES)[0], rng.choice(LANES)
