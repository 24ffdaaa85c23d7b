"""Running py_trees trees: the direct-call path, adoption by an agent, and their state."""
