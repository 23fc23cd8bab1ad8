"""The subcommands of `sdp`. Each module has a `register(app)` and imports torch only when run."""
