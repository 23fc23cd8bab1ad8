"""`python -m experiments` is `sdp`, in the form that `torchrun -m` takes."""

from experiments.cli import main

if __name__ == "__main__":
    main()
