"""What a query is built from: contexts, generators, measures, curves and picks."""
