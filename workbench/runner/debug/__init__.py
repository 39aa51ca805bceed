"""Questions about the inside of frames, answered by running them again on spare machines."""
