"""The other people whom the paper's matcher needs: the simulator's own procedural heads."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from shadeface.vision.arrays import Floats
from shadeface.vision.matcher import Subspaces
from shadeface.vision.sface import EMBEDDING_SIZE
from shadeface.vision.template import Pose


@dataclass(frozen=True)
class Cohort:
    """Made by `python -m bench.tables cohort`."""

    subspaces: Subspaces
    features: Floats  # heads x 3 x coefficients
    average: Pose


@cache
def cohort() -> Cohort:
    with (files(__package__) / "cohort.npz").open("rb") as file, np.load(file) as archive:
        tables = {name: table.astype(np.float32) for name, table in archive.items()}
    bands = range(sum(name.startswith("mean") for name in tables))
    bases = [tables[f"basis{band}"] for band in bands]
    return Cohort(
        Subspaces(
            [tables[f"mean{band}"] for band in bands],
            [basis / np.linalg.norm(basis, axis=0) for basis in bases],  # stored as bytes
        ),
        tables["features"],
        Pose(
            tables["texture"],
            tables["tilt"],
            np.ones_like(tables["texture"]),
            np.zeros(EMBEDDING_SIZE),
        ),
    )
