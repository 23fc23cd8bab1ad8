"""Training, studies, benchmarks and the `sdp` command."""
