"""How a graph's edges become predicates, phrases and modifiers."""
