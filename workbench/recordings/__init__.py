"""What a run leaves behind, as data: its inputs, its pictures, and `.replay` files."""
