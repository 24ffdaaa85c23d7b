"""The stages of a step. Each owns its state, and works on the roster."""
