"""The process that `--jobs` starts for a run. Its argument is the job, as JSON."""

import logging
import sys

from sdp_gnn.data_utils.errors import SdpError
from sdp_gnn.data_utils.processes import end_with_parent
from sdp_gnn.experiments.runner.job import Job
from sdp_gnn.models.plugins import load_code

if __name__ == "__main__":
    end_with_parent()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("sdp_gnn").setLevel(logging.INFO)
    try:
        job = Job.from_json(sys.argv[1])
        load_code(job.code)
        job.finish()
    except SdpError as error:
        sys.exit(f"error: {error}")
