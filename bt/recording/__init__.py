"""Writing down what a world did and thought, for the inspector."""
