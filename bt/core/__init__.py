"""What every system works on: the clock, boards, bodies, entities, and the roster of them all."""
