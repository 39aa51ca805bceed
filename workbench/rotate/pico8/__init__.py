"""Gets a turning sprite into a PICO-8 cart. Only this package has the cart's limits."""
