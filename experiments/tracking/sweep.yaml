# A W&B sweep over `sdp train`. Any setting can be a parameter. See docs/wandb.md.
#   wandb sweep --project sdp-gnn experiments/tracking/sweep.yaml
#   SDP_TRAIN=data/dm/train.sdp SDP_DEV=data/dm/dev.sdp wandb agent ENTITY/sdp-gnn/SWEEP_ID
name: egnn-pruned
method: bayes
run_cap: 20
metric:
  name: best/LF
  goal: maximize
parameters:
  parser:
    value: egnn-pruned
  train.learning_rate:
    distribution: log_uniform_values
    min: 0.0005
    max: 0.005
  encoder.dropout:
    min: 0.1
    max: 0.4
  egnn.n_layers:
    values: [1, 2, 3]
  egnn.candidates_per_word:
    values: [2, 3, 4]
# The shell gives each trial a folder of its own, named by the id that the agent sets.
command:
  - sh
  - -c
  - exec sdp train --train "$SDP_TRAIN" --dev "$SDP_DEV" --out "runs/sweep/$WANDB_RUN_ID" "$@"
  - sh
  - ${args_no_hyphens}
