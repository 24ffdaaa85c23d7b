"""The stages of a step. Each owns its state."""
