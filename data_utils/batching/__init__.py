"""From sentences to tensors: vocabularies, examples, batches and their budgets."""
