"""Forks and saved games."""
