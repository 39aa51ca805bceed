"""Compiled loops that draw triangles."""
