"""Times extremitypathfinder for paths.py. It needs numpy 1, so it runs in an environment of its own."""

import json
import sys
import time

from extremitypathfinder import PolygonEnvironment

job = json.load(sys.stdin)
size = job["size"]
environment = PolygonEnvironment()
environment.store([(0.0, 0.0), (size, 0.0), (size, size), (0.0, size)], job["holes"], validate=False)
environment.find_shortest_path(*job["trips"][0])
start = time.perf_counter()
lengths = [environment.find_shortest_path(a, b, verify=False)[1] for a, b in job["trips"]]
json.dump({"seconds": time.perf_counter() - start, "lengths": lengths}, sys.stdout)
