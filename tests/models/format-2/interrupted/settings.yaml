inputs: {width: 8, tag_width: 4, char_width: 4, min_count: 3}
encoder: {n_layers: 1, hidden_width: 10}
scorer: {edge_width: 10, label_width: 4}
egnn: {n_layers: 1, hidden_width: 12, attention_width: 4}
outputs: {hidden_width: 8}
train: {epochs: 8, max_sentences: 40, batch_tokens: 80, learning_rate: 0.03, precision: fp32}
wandb: {mode: disabled}
