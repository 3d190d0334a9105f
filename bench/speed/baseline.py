"""Howdy's whole process for one request that matches at its first frame, camera excluded.

python -m bench.speed.baseline FRAME ENROLLED
"""

import json
import sys
from pathlib import Path

import numpy as np

from bench import howdy


def main(frame, enrolled):
    descriptors = np.array(json.loads(Path(enrolled).read_text()))
    print(howdy.distance(descriptors, howdy.describe(np.load(frame))))


if __name__ == "__main__":
    main(*sys.argv[1:])
