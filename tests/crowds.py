"""Stepping a world in which the game moves some of the bodies."""

import numpy as np

from outwit.bt.core.entity import body_of
from outwit.bt.systems.crowd.columns import DRIVER, HOST


def step(world, dt):
    """The game follows the desired velocities exactly."""
    world.step(dt)
    for agent in () if world.is_fork else world.agents:
        body, (vx, vy) = body_of(agent), agent.desired_velocity
        if body.flat[body.at + DRIVER] == HOST and (vx or vy):
            x, y, *height = agent.position
            agent.position = x + vx * dt, y + vy * dt, *height


def play(world, orders, dt=1 / 60, seconds=60):
    """Until the orders, if there are any, have ended. Returns the agents' positions at each step."""
    trails, end = [world.positions_of(world.agents)], world.time + seconds
    while not world.has_reached(end) and (not orders or any(order.status == "moving" for order in orders)):
        step(world, dt)
        trails.append(world.positions_of(world.agents))
    return np.array(trails)
