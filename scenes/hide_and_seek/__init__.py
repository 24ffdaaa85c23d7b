"""Hide and seek: collect 16 items among pillars before the enemy catches you. The insides are private."""

from .game import MODEL, make, record

__all__ = ["MODEL", "make", "record"]
