"""Keys derived by path. All the cryptography is that of OpenSSL and libsecp256k1."""

from __future__ import annotations

import json
import os
from abc import ABC, abstractmethod

import coincurve
from cryptography.exceptions import InvalidSignature, InvalidTag
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from lmm_agent.core.errors import LmmError, UsageError

_KEY_BYTES = 32
_NONCE_BYTES = 12
_SIGNATURE_BYTES = 64
_SALT = b"lmm-agent keys 1"  # every key that users hold depends on it


class DecryptionError(LmmError):
    """Data was altered, or was encrypted with another key."""


class Keys:
    """One tool's keys. Each secret, agent, tool, algorithm and path gives a key of its own."""

    __slots__ = ("_namespace", "_secret")

    def __init__(self, secret: bytes, namespace: str) -> None:
        self._secret = secret
        self._namespace = namespace

    def aes(self, *path: str) -> AesKey:
        """The key at a path, for encryption with AES-256-GCM."""
        return AesKey(self._derive("aes-256-gcm", path))

    def ed25519(self, *path: str) -> Ed25519Key:
        """The key at a path, for Ed25519 signatures."""
        return Ed25519Key(self._derive("ed25519", path))

    def ecdsa(self, *path: str) -> EcdsaKey:
        """The key at a path, for ECDSA signatures on secp256k1."""
        return EcdsaKey(self._derive("secp256k1-ecdsa", path))

    def bip340(self, *path: str) -> Bip340Key:
        """The key at a path, for Schnorr signatures on secp256k1."""
        return Bip340Key(self._derive("secp256k1-bip340", path))

    def _derive(self, algorithm: str, path: tuple[str, ...]) -> bytes:
        if not all(isinstance(step, str) for step in path):
            raise UsageError(f'A key\'s path is made of strings, as in ("users", "7"), not {path}.')
        # JSON, so that no two paths run together into the same bytes.
        label = json.dumps([self._namespace, algorithm, *path]).encode()
        return HKDF(SHA256(), _KEY_BYTES, _SALT, label).derive(self._secret)


class AesKey:
    """AES-256-GCM. Encrypted data is a random 12-byte nonce, the ciphertext and a 16-byte tag."""

    def __init__(self, secret: bytes) -> None:
        self._cipher = AESGCM(secret)

    def encrypt(self, data: bytes, *, associated: bytes = b"") -> bytes:
        """Encrypt data. ``associated`` is not in the result, but is needed to decrypt it."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, _bytes(data), _bytes(associated))

    def decrypt(self, data: bytes, *, associated: bytes = b"") -> bytes:
        """What was encrypted, or ``DecryptionError``."""
        nonce, rest, bound = _bytes(data)[:_NONCE_BYTES], data[_NONCE_BYTES:], _bytes(associated)
        try:
            return self._cipher.decrypt(nonce, rest, bound)
        except (InvalidTag, ValueError):
            raise DecryptionError(
                "Cannot decrypt: the data was altered, or the key or the associated data differs."
            ) from None


class SigningKey(ABC):
    """Makes and checks signatures of 64 bytes. The private key cannot be read from it."""

    public_key: bytes

    @abstractmethod
    def sign(self, message: bytes) -> bytes:
        """This key's signature of a message."""

    def verify(self, message: bytes, signature: bytes, *, public_key: bytes | None = None) -> bool:
        """Whether this key, or the owner of ``public_key``, signed the message."""
        signer = self.public_key if public_key is None else _bytes(public_key)
        message, signature = _bytes(message), _bytes(signature)
        try:
            return len(signature) == _SIGNATURE_BYTES and self._holds(signer, message, signature)
        except (InvalidSignature, ValueError):  # the second is for a malformed public key
            return False

    @abstractmethod
    def _holds(self, public_key: bytes, message: bytes, signature: bytes) -> bool: ...


class Ed25519Key(SigningKey):
    """Ed25519, as in RFC 8032. The public key has 32 bytes."""

    def __init__(self, secret: bytes) -> None:
        self._key = ed25519.Ed25519PrivateKey.from_private_bytes(secret)
        self.public_key = self._key.public_key().public_bytes_raw()

    def sign(self, message: bytes) -> bytes:
        return self._key.sign(_bytes(message))

    def _holds(self, public_key: bytes, message: bytes, signature: bytes) -> bool:
        ed25519.Ed25519PublicKey.from_public_bytes(public_key).verify(signature, message)
        return True


class EcdsaKey(SigningKey):
    """ECDSA over SHA-256. A signature is r, then a low s. The public key has 33 bytes."""

    def __init__(self, secret: bytes) -> None:
        self._key = coincurve.PrivateKey(secret)
        self.public_key = self._key.public_key.format()

    def sign(self, message: bytes) -> bytes:
        return self._key.sign_recoverable(_bytes(message))[:_SIGNATURE_BYTES]

    def _holds(self, public_key: bytes, message: bytes, signature: bytes) -> bool:
        # Not libsecp256k1, which refuses the high s that the standard allows.
        signer = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256K1(), public_key)
        r, s = int.from_bytes(signature[:_KEY_BYTES]), int.from_bytes(signature[_KEY_BYTES:])
        signer.verify(encode_dss_signature(r, s), message, ec.ECDSA(SHA256()))
        return True


class Bip340Key(SigningKey):
    """Schnorr signatures, as in BIP340, of 32-byte digests. The public key has 32 bytes."""

    def __init__(self, secret: bytes) -> None:
        self._key = coincurve.PrivateKey(secret)
        self.public_key = self._key.public_key_xonly.format()

    def sign(self, message: bytes) -> bytes:
        if len(_bytes(message)) != _KEY_BYTES:
            raise UsageError(
                f"A BIP340 key signs 32 bytes, not {len(message):,}. "
                "Sign hashlib.sha256(message).digest()."
            )
        return self._key.sign_schnorr(message, os.urandom(_KEY_BYTES))

    def _holds(self, public_key: bytes, message: bytes, signature: bytes) -> bool:
        if len(public_key) != _KEY_BYTES:  # the library would read 32 bytes whatever it was given
            return False
        return coincurve.PublicKeyXOnly(public_key).verify(signature, message)


def _bytes(data: object) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise UsageError(f"Keys work on bytes, not on {type(data).__name__}. Encode it first.")
    return bytes(data)
