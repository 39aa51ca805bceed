"""Finds out why a RIF is not the length that its header asks for. Start at `verdict`."""
