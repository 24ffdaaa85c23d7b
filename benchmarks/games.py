"""How much faster than real time do headless games run, on one core at a step of 0.1 s?"""

import time

from measuring import report

from outwit import tools
from outwit.tools.demo import ENEMIES


def main() -> None:
    for name, settings in ENEMIES.items():
        tools.simulate("hide-and-seek", 3, settings=settings)
        start = time.perf_counter()
        run = tools.simulate("hide-and-seek", 300, settings=settings)
        speed = sum(game["duration"] for game in run.games) / (time.perf_counter() - start)
        report(f"hide and seek, {name}", f"{speed:,.0f} x real time", "1,000", speed >= 1000)


if __name__ == "__main__":
    main()
