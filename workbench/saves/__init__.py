"""Save data on disk: reading it for a new run, and writing what a run has saved."""
