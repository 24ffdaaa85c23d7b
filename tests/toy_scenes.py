"""Tiny scenes with known answers, which worker processes can import."""

import math
import os
import time
from pathlib import Path

import numpy as np

from outwit import models


class Dial:
    """The score falls from `skill` + 8 to `skill` as the reference rises, with noise."""

    done = True

    def __init__(self, seed, settings):
        level = settings.get("difficulty", 0.1)
        reference = models.Model.load(settings["model"]).info.reference(level) if "model" in settings else float(level)
        noise = np.random.default_rng(seed).normal(0, float(settings.get("noise", 1)))
        self.score = true_score(reference, float(settings.get("player", 0)), float(settings.get("span", 8))) + noise

    def result(self):
        return {"score": self.score, "duration": 1, "outcome": "over", "pair": (1, np.int64(2))}


def true_score(reference, skill=0.0, span=8.0):
    return skill + span * math.exp(-reference / 0.05)


class Fragile(Dial):
    """Notes each game in `folder`. The game with seed `fatal` kills its process: once, or `always`."""

    def __init__(self, seed, settings):
        super().__init__(seed, settings)
        folder = Path(settings["folder"])
        if seed == int(settings.get("fatal", -1)) and (settings.get("always") or not (folder / "died").exists()):
            (folder / "died").touch()
            os._exit(1)
        time.sleep(float(settings.get("sleep", 0)))
        with (folder / "played").open("a") as file:
            file.write(f"{seed}\n")
