from browsing import browser, show

__all__ = ["browser", "show"]
