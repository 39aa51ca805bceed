"""Runs machines in child processes, and keeps what it takes to go back in a run."""

from workbench.runner.game import CartError, Game, Location, play
from workbench.runner.process import Runner

__all__ = ["CartError", "Game", "Location", "Runner", "play"]
