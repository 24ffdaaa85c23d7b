"""Whole minds, each a package of its own: `from outwit.bt.plans import companion`."""

__all__ = ["bayes", "commentator", "companion", "ranking"]  # pyright: ignore[reportUnsupportedDunderAll]
