"""Keeps the light: shades a turned sprite again, in its own colours, under a lamp that is still."""
