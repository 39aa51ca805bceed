"""The party bench: runs an effect, in C++ or Python, in a process of its own."""
