"""AES-256-GCM, from the libcrypto that Python has loaded already.

The `cryptography` package carries its own OpenSSL, which would add a quarter to the daemon's size.
"""

import ctypes
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_void_p

from shadeface.errors import MalformedInputError, ShadefaceError

KEY_BYTES = 32
_NONCE_BYTES, _TAG_BYTES = 12, 16
_GET_TAG, _SET_TAG = 0x10, 0x11

_openssl = ctypes.CDLL("libcrypto.so.3")
_openssl.EVP_CIPHER_CTX_new.restype = _openssl.EVP_aes_256_gcm.restype = c_void_p


def encrypt(key: bytes, header: bytes, content: bytes) -> bytes:
    """Nonce, ciphertext and tag. The tag covers `header` too."""
    nonce, tag = secrets.token_bytes(_NONCE_BYTES), ctypes.create_string_buffer(_TAG_BYTES)
    with _context(key, nonce, header, encrypting=True) as context:
        ciphertext = _transform(context, content)
        _check(_finish(context))
        _check(_openssl.EVP_CIPHER_CTX_ctrl(context, _GET_TAG, _TAG_BYTES, tag))
    return b"".join([nonce, ciphertext, tag.raw])


def decrypt(key: bytes, header: bytes, box: bytes) -> bytes:
    if len(box) < _NONCE_BYTES + _TAG_BYTES:
        raise MalformedInputError("it is cut short")
    with _context(key, box[:_NONCE_BYTES], header, encrypting=False) as context:
        content = _transform(context, box[_NONCE_BYTES:-_TAG_BYTES])
        _check(_openssl.EVP_CIPHER_CTX_ctrl(context, _SET_TAG, _TAG_BYTES, box[-_TAG_BYTES:]))
        if _finish(context) != 1:
            raise MalformedInputError("it is damaged, or has been altered")
    return content


@contextmanager
def _context(key: bytes, nonce: bytes, header: bytes, *, encrypting: bool) -> Iterator[c_void_p]:
    if len(key) != KEY_BYTES:
        raise ValueError(f"a key has {KEY_BYTES} bytes, not {len(key)}")
    context = c_void_p(_openssl.EVP_CIPHER_CTX_new())
    if not context:
        raise MemoryError
    try:
        cipher = c_void_p(_openssl.EVP_aes_256_gcm())
        _check(_openssl.EVP_CipherInit_ex(context, cipher, None, key, nonce, encrypting))
        _check(_openssl.EVP_CipherUpdate(context, None, byref(c_int()), header, len(header)))
        yield context
    finally:
        _openssl.EVP_CIPHER_CTX_free(context)


def _transform(context: c_void_p, data: bytes) -> bytes:
    output = ctypes.create_string_buffer(len(data))  # GCM neither pads nor holds anything back
    _check(_openssl.EVP_CipherUpdate(context, output, byref(c_int()), data, len(data)))
    return output.raw


def _finish(context: c_void_p) -> int:
    nothing = ctypes.create_string_buffer(_TAG_BYTES)
    return int(_openssl.EVP_CipherFinal_ex(context, nothing, byref(c_int())))


def _check(status: int) -> None:
    if status != 1:
        raise ShadefaceError("OpenSSL cannot do AES-256-GCM")
