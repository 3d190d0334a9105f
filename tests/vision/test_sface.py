import cv2
import numpy as np

from shadeface.models import EMBEDDER, read_verified
from shadeface.vision.sface import SFace
from tests.support.filming import OWNER, frames_of


def test_the_embedding_is_that_of_the_whole_model(models_dir):
    """Stored looks hold those embeddings."""
    ours = SFace(read_verified(models_dir, EMBEDDER))
    whole = cv2.dnn.readNetFromONNX(str(models_dir / EMBEDDER.file))
    face = cv2.resize(frames_of(OWNER)[0].image[140:340, 220:420], (112, 112))
    noise = np.random.default_rng(0).integers(0, 256, face.shape, np.uint8)
    for portrait in (face, noise, np.zeros_like(face)):
        whole.setInput(cv2.dnn.blobFromImage(portrait, swapRB=True), "data")
        expected = whole.forward().ravel()
        np.testing.assert_allclose(
            ours.embed(portrait), expected / np.linalg.norm(expected), atol=1e-5
        )
