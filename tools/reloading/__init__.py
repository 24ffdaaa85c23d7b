"""Swapping running trees when their source is saved."""
