"""The process that `--jobs` starts for a run. Its argument is the job, as JSON."""

import json
import logging
import sys

from data_utils.errors import SdpError
from experiments.runner.job import Job

if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("experiments").setLevel(logging.INFO)
    try:
        Job(**json.loads(sys.argv[1])).finish()
    except SdpError as error:
        sys.exit(f"error: {error}")
