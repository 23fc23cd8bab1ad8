"""Small DM-style corpora for the demo, the case study and the tests.

All are model-labelled. TRAIN and DEV were drawn from a small grammar that a language model wrote,
and scores on them mean nothing beyond them.
HOSDP_EXAMPLES has the sentences of Figures 1 and 4 of the HOSDP paper (Li, Fan, Sataer and Gao).
The same model wrote their graphs by DM's conventions: they are not the paper's PSD gold.
"""

from pathlib import Path

TRAIN = Path(__file__).with_name("train.sdp")
DEV = Path(__file__).with_name("dev.sdp")
HOSDP_EXAMPLES = Path(__file__).with_name("hosdp-examples.sdp")
