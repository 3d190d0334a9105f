"""SFace, with its last layer left in 8 bits: OpenCV would widen those 6 MB to 26."""

import cv2
import numpy as np

from shadeface.vision import onnx_file
from shadeface.vision.arrays import Floats, Pixels

EMBEDDING_SIZE = 128
_BLOCK = 64  # weights that share a scale and a zero point
_EPSILON = 2e-5  # of the model's last batch normalisation


class SFace:
    def __init__(self, model: bytes) -> None:
        body, last = onnx_file.cut(model, "fc1", output="flatten_254")
        del model  # or it adds to the peak while OpenCV reads the rest
        self._body = cv2.dnn.readNetFromONNX(np.frombuffer(body, np.uint8))
        weights, scales, zeros = _blocks(last, "pre_fc1_weight")
        self._weights = weights.reshape(EMBEDDING_SIZE, -1, _BLOCK)
        self._scales, self._zeros = (a.reshape(EMBEDDING_SIZE, -1) for a in (scales, zeros))
        steps, scales, zeros = _blocks(last, "pre_fc1_bias")
        bias = ((steps.astype(np.float32) - zeros) * scales).ravel()
        self._gain = last["fc1_gamma"] / np.sqrt(last["fc1_moving_var"] + np.float32(_EPSILON))
        self._offset = (bias - last["fc1_moving_mean"]) * self._gain + last["fc1_beta"]

    def embed(self, portrait: Pixels) -> Floats:
        """A unit vector, from 112 x 112 pixels in BGR."""
        self._body.setInput(cv2.dnn.blobFromImage(portrait, swapRB=True), "data")
        features = self._body.forward().reshape(-1, _BLOCK)
        sums = np.einsum("obk,bk->ob", self._weights, features) - self._zeros * features.sum(axis=1)
        embedding = (sums * self._scales).sum(axis=1) * self._gain + self._offset
        return np.asarray(embedding / np.linalg.norm(embedding))


def _blocks(tensors: dict[str, Floats], name: str) -> tuple[Floats, Floats, Floats]:
    """The 8-bit values, scales and zero points, with a row for each block."""
    values, scales, zeros = (
        tensors[f"{name}_{part}"] for part in ("quantized", "scales", "zero_point")
    )
    return values.reshape(-1, _BLOCK), scales[:, None], zeros[:, None]
