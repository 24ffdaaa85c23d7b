"""Compiled geometry over plain arrays. Each kernel has a slow, obvious twin in the tests."""
