"""The compiled parts of a mesh level."""
