"""Measures: a number for each candidate, which a query filters or scores by and a model takes as a feature."""
