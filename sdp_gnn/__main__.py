"""`python -m sdp_gnn` runs the `sdp` command. `torchrun -m` needs this form."""

from sdp_gnn.experiments.cli import main

if __name__ == "__main__":
    main()
