"""The compiled parts of Redraw. Their cache is named after everything in this package."""
