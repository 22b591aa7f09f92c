"""Loads the tools of a Python module, and calls them for agentkit."""
