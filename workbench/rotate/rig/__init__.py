"""Rigs: parts on joints, posed and keyframed. A single sprite is a rig of one part."""
