"""Where one player goes next, learned from its visits to goals."""
