"""The default parser on a fine-tuned encoder, at a size that two CPU cores can train."""

from sdp_gnn.experiments.runner import Study

DEFAULTS = {
    "inputs": {
        "transformer": "FacebookAI/roberta-base",
        "frozen_layers": 4,  # of twelve, which saves a fifth of the time
        "words": False,
        "dropout": 0.1,
    },
    "encoder": {"n_layers": 1, "hidden_width": 256, "dropout": 0.1},
    "scorer": {"edge_width": 256, "label_width": 64},
    "egnn": {"hidden_width": 192, "attention_width": 32, "candidates_per_word": 3.0},
    "outputs": {"hidden_width": 128},
    "train": {
        "epochs": 4,
        "batch_tokens": 700,
        "learning_rate": 1.5e-3,
        "transformer_learning_rate": 1e-4,
        "warmup": 0.04,
    },
}

STUDY = Study(
    name="pretrained",
    question="How good is the default parser on a fine-tuned pretrained encoder?",
    variants={"egnn-pruned": {"parser": "egnn-pruned"}},
    defaults=DEFAULTS,
)

if __name__ == "__main__":
    STUDY.main()
