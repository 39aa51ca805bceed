"""The Rig view: parts on joints, their poses, and their keys."""
