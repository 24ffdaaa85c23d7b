"""The built-in nodes, by kind."""
