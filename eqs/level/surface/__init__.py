"""Levels made of triangles: their walkable surface, and rays. A flat game imports none of this."""
