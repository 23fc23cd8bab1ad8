"""One script a study. Each defines `STUDY`, and runs by itself or as `sdp experiment NAME`."""
