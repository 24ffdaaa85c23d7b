"""Compiled code for ground with costs."""
