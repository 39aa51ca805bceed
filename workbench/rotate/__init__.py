"""Rotating pixel art: the methods, their faults and costs, baking, and Lua for PICO-8."""

from workbench.rotate.frames import TurnedFrames, turn_frames, turn_rig
from workbench.rotate.sampling import spr_r

__all__ = ["TurnedFrames", "spr_r", "turn_frames", "turn_rig"]
