"""Running py_trees trees: binding their nodes to an agent, ticking them, and their state."""
