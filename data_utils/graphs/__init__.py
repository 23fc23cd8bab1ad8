"""The graphs that messages pass over, built on the device and for a whole batch at once."""
