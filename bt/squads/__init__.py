"""Agents that work together: a shared board, news, roles, turns and formations."""
