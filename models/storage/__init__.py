"""A saved model: what it holds, and its files."""
