"""What it takes for stock py_trees nodes to live in a world."""
