"""The parts that parsers are made of. None of them sees a config."""
