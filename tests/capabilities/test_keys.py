"""Keys, against published vectors.

- Ed25519: RFC 8032, section 7.1, tests 1 and 2 (Josefsson and Liusvaara).
- BIP340: rows of its test-vectors.csv (Wuille, Nick and Ruffing), from Bitcoin Core's copy.
- ECDSA: Project Wycheproof, ecdsa_secp256k1_sha256_p1363_test.json, tests 1, 2, 4, 11 and 13.
- AES-256-GCM: test case 16 of the GCM specification (McGrew and Viega).
"""

import csv
import hashlib
import hmac
import os
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lmm_agent.capabilities import keys
from lmm_agent.capabilities.keys import AesKey, Bip340Key, DecryptionError, EcdsaKey, Ed25519Key
from lmm_agent.capabilities.services import ToolServices
from lmm_agent.core.errors import StorageError, UsageError

h = bytes.fromhex
ROOT = bytes(range(32))
BIP340 = list(
    csv.DictReader((Path(__file__).parent / "vectors/bip340.csv").read_text().split("\n"))
)
ORDER = "fffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141"


@pytest.mark.parametrize(
    ("secret", "public", "message", "signature"),
    [
        (
            "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
            "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
            "",
            "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
            "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b",
        ),
        (
            "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
            "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
            "72",
            "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
            "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
        ),
    ],
)
def test_ed25519_vectors(secret, public, message, signature):
    key = Ed25519Key(h(secret))
    assert (key.public_key, key.sign(h(message))) == (h(public), h(signature))
    assert Ed25519Key(ROOT).verify(h(message), h(signature), public_key=h(public))


@pytest.mark.parametrize("row", BIP340, ids=lambda row: row["index"])
def test_bip340_vectors(row, monkeypatch):
    public, message, signature = h(row["public key"]), h(row["message"]), h(row["signature"])
    assert Bip340Key(ROOT).verify(message, signature, public_key=public) is (
        row["result"] == "TRUE"
    )
    if row["secret key"]:  # in these two rows the auxiliary randomness equals the index
        monkeypatch.setattr(keys.os, "urandom", int(row["index"]).to_bytes)
        key = Bip340Key(h(row["secret key"]))
        assert (key.public_key, key.sign(message)) == (public, signature)


@pytest.mark.parametrize(
    ("signature", "is_valid"),
    [
        (
            "813ef79ccefa9a56f7ba805f0e478584fe5f0dd5f567bc09b5123ccbc9832365"
            "900e75ad233fcc908509dbff5922647db37c21f4afd3203ae8dc4ae7794b0f87",
            True,
        ),
        (
            "01813ef79ccefa9a56f7ba805f0e478583b90deabca4b05c4574e49b5899b964a6"
            "006ff18a52dcc0336f7af62400a6dd9b810732baf1ff758000d6f613a556eb31ba",
            False,
        ),
        (
            "7ec10863310565a908457fa0f1b87a79bc4fcf10b9e0e4320ac021c106b31ddc"
            "6ff18a52dcc0336f7af62400a6dd9b810732baf1ff758000d6f613a556eb31ba",
            False,
        ),
        ("00" * 64, False),
        ("00" * 32 + ORDER, False),
    ],
)
def test_ecdsa_vectors(signature, is_valid):
    public = h(
        "04b838ff44e5bc177bf21189d0766082fc9d843226887fc9760371100b7ee20a6f"
        "f0c9d75bfba7b31a6bca1974496eeb56de357071955d83c4b1badaa0b21832e9"
    )
    assert EcdsaKey(ROOT).verify(h("313233343030"), h(signature), public_key=public) is is_valid


def test_aes_gcm_vector(monkeypatch):
    key, nonce = AesKey(h("feffe9928665731c6d6a8f9467308308" * 2)), h("cafebabefacedbaddecaf888")
    associated = h("feedfacedeadbeeffeedfacedeadbeefabaddad2")
    plain = h(
        "d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72"
        "1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39"
    )
    sealed = nonce + h(
        "522dc1f099567d07f47f37a32a84427d643a8cdcbfe5c0c97598a2bd2555d1aa"
        "8cb08e48590dbb3da7b08b1056828838c5f61e6393ba7a0abcc9f662"
        "76fc6ece0f4e1768cddf8853bb2d551b"
    )
    assert key.decrypt(sealed, associated=associated) == plain
    assert key.encrypt(plain) != key.encrypt(plain)
    for altered in (sealed, sealed[:-1], b""):
        with pytest.raises(DecryptionError):
            key.decrypt(altered)
    monkeypatch.setattr(keys.os, "urandom", lambda _: nonce)
    assert key.encrypt(plain, associated=associated) == sealed


@pytest.mark.parametrize(("algorithm", "size"), [("ed25519", 32), ("ecdsa", 33), ("bip340", 32)])
def test_a_signature_holds_for_its_key_and_message_only(algorithm, size):
    derive = getattr(ToolServices("A", None, ROOT).keys("t"), algorithm)
    key, other, message = derive("one"), derive("two"), hashlib.sha256(b"pay").digest()
    signature = key.sign(message)
    assert (len(signature), len(key.public_key)) == (64, size)
    assert other.verify(message, signature, public_key=key.public_key)
    assert not other.verify(message, signature)
    assert not key.verify(message[::-1], signature)
    assert not key.verify(message, signature[:-1])
    for malformed in (b"", key.public_key[:-1], key.public_key + b"\0"):
        assert not key.verify(message, signature, public_key=malformed)
    with pytest.raises(UsageError, match="Encode it first"):
        key.sign("pay")


def test_each_agent_tool_and_path_has_its_own_key():
    places = [("A", "t"), ("B", "t"), ("A", "u")]
    paths = [(), ("",), ("a", "b"), ("ab",), ("a/b",), ('a", "b',)]
    found = {
        ToolServices(persona, None, ROOT).keys(tool).ed25519(*path).public_key
        for persona, tool in places
        for path in paths
    }
    assert len(found) == len(places) * len(paths)


def test_derivation_is_hkdf_over_a_label_that_must_never_change():
    label = rb'["[\"Keeper\", \"tally\"]", "ed25519", "a"]'
    seed = hmac.digest(hmac.digest(b"lmm-agent keys 1", ROOT, "sha256"), label + b"\1", "sha256")
    derived = ToolServices("Keeper", None, ROOT).keys("Tally").ed25519("a")
    assert derived.public_key == Ed25519Key(seed).public_key


def public_key(services):
    return services.keys("t").ed25519().public_key


def test_a_home_gets_one_private_secret(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(public_key, [ToolServices("A", tmp_path) for _ in range(8)]))) == 1
    (file,) = tmp_path.iterdir()
    assert file.read_bytes() not in pickle.dumps(ToolServices("A", tmp_path))
    if os.name == "posix":
        assert file.stat().st_mode & 0o777 == 0o600
        file.chmod(0o640)
        with pytest.raises(StorageError, match="chmod 600"):
            public_key(ToolServices("A", tmp_path))
        file.chmod(0o600)
    file.write_bytes(b"short")
    with pytest.raises(StorageError, match="damaged"):
        public_key(ToolServices("A", tmp_path))


def test_other_secrets_are_never_written(tmp_path):
    assert public_key(ToolServices("A", tmp_path, ROOT)) == public_key(
        ToolServices("A", None, ROOT)
    )
    assert not list(tmp_path.iterdir())
    homeless = ToolServices("A", None)
    assert public_key(pickle.loads(pickle.dumps(homeless))) == public_key(homeless)
    assert public_key(homeless) != public_key(ToolServices("A", None))
    for weak in (b"short", "a password " * 4):
        with pytest.raises(UsageError, match="random bytes"):
            ToolServices("A", None, weak)
