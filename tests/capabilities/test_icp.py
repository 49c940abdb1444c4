"""A loopback replica that signs real certificates, with another BLS library than the client's."""

import threading
import time
from functools import cache, reduce
from hashlib import sha224, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cbor2
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_der_public_key
from icp_candid.candid import decode, encode
from icp_certificate.certificate import IC_ROOT_KEY
from icp_core import Principal, Types
from py_ecc.bls.hash_to_curve import hash_to_G1
from py_ecc.bls.point_compression import compress_G1, compress_G2
from py_ecc.optimized_bls12_381 import G2, multiply

from lmm_agent import CanisterError, Context, LmmAgent, LmmError

CANISTER = "ryjl3-tyaaa-aaaaa-aaaba-cai"
ROOT, SUBNET, STRANGER = 11, 13, 17  # secret keys
NODE = Ed25519PrivateKey.generate()


@cache
def public(secret):
    return IC_ROOT_KEY[:-96] + b"".join(n.to_bytes(48) for n in compress_G2(multiply(G2, secret)))


def leb128(number):
    low, rest = number & 127, number >> 7
    return bytes([low | 128]) + leb128(rest) if rest else bytes([low])


def hashed(value):
    """The specification's representation-independent hash."""
    if isinstance(value, dict):
        value = b"".join(sorted(hashed(k) + hashed(v) for k, v in value.items()))
    elif isinstance(value, list):
        value = b"".join(map(hashed, value))
    elif not isinstance(value, bytes):
        value = leb128(value) if isinstance(value, int) else value.encode()
    return sha256(value).digest()


def tree(state):
    if isinstance(state, bytes):
        return [3, state]
    return reduce(lambda a, b: [1, a, b], ([2, k, tree(v)] for k, v in sorted(state.items())))


def digest(node):
    name = b"ic-hashtree-" + [b"", b"fork", b"labeled", b"leaf"][node[0]]
    parts = (part if isinstance(part, bytes) else digest(part) for part in node[1:])
    return sha256(bytes([len(name)]) + name + b"".join(parts)).digest()


def certificate(state, secret, age=0, **more):
    whole = tree({**state, b"time": leb128(time.time_ns() - age * 10**9)})
    suite = b"BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"
    point = hash_to_G1(b"\x0dic-state-root" + digest(whole), suite, sha256)
    signature = compress_G1(multiply(point, secret)).to_bytes(48)
    return cbor2.dumps({"tree": whole, "signature": signature, **more})


class Replica(BaseHTTPRequestHandler):
    """A canister with ``add`` and ``total``. The server's ``mode`` makes it odd or dishonest."""

    def do_POST(self):
        envelope = cbor2.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content, key = envelope["content"], envelope["sender_pubkey"]
        self.id, self.mode = hashed(content), self.server.mode
        load_der_public_key(key).verify(envelope["sender_sig"], b"\x0aic-request" + self.id)
        assert content["sender"] == sha224(key).digest() + b"\2"
        assert self.path.endswith(f"/canister/{CANISTER}/{content['request_type']}")
        self.server.senders.add(Principal(content["sender"]).to_str())
        reply = getattr(self, content["request_type"])(content)
        body = b"junk" if self.mode == "junk" else cbor2.dumps(cbor2.CBORTag(55799, reply))
        self.send_response(200 if reply else 202)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def total(self):
        return encode([{"type": Types.Nat, "value": self.server.total}])

    def query(self, content):
        said = {"status": "replied", "reply": {"arg": self.total()}}
        if content["method_name"] != "total":
            said = {"status": "rejected", "reject_code": 5, "reject_message": "no such method"}
        now, request = time.time_ns(), b"another" if self.mode == "replayed" else self.id
        signed = b"\x0bic-response" + hashed({**said, "timestamp": now, "request_id": request})
        signature = {"timestamp": now, "signature": NODE.sign(signed), "identity": b"node"}
        return {**said, "signatures": [] if self.mode == "unsigned" else [signature]}

    def call(self, content):
        outcome = {b"status": b"rejected", b"reject_message": b"no such method"}
        if content["method_name"] == "add":
            self.server.total += decode(content["arg"])[0]["value"]
            outcome = {b"status": b"replied", b"reply": self.total()}
        self.server.state = {b"request_status": {self.id: outcome}}
        if self.mode == "slow":
            return None
        return {"status": "replied", "certificate": self.certified(self.server.state)}

    def read_state(self, content):
        return {"certificate": self.certified(self.server.state)}

    def certified(self, state):
        own = Principal.from_str(CANISTER).bytes
        ranges = cbor2.dumps([[b"\0", b"\0\0"] if self.mode == "elsewhere" else [own, own]])
        der = NODE.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
        facts = {b"node": {b"node": {b"public_key": der}}, b"canister_ranges": ranges}
        if self.mode == "root":
            root = sha224(public(ROOT)).digest() + b"\2"
            return certificate({**state, b"subnet": {root: facts}}, ROOT)
        vouched = {
            b"subnet": {b"app": {b"public_key": public(SUBNET)}},
            b"canister_ranges": {b"app": {own: ranges}},
        }
        parent = certificate(vouched, STRANGER if self.mode == "unvouched" else ROOT, age=3600)
        made = certificate(
            {**state, b"subnet": {b"app": facts}},
            STRANGER if self.mode == "forged" else SUBNET,
            age=600 if self.mode == "stale" else 0,
            delegation={"subnet_id": b"app", "certificate": parent},
        )
        if self.mode == "unsigned":  # the point at infinity
            return cbor2.dumps({**cbor2.loads(made), "signature": b"\xc0" + bytes(47)})
        return made

    def log_message(self, *_):
        pass


@pytest.fixture
def replica():
    with ThreadingHTTPServer(("127.0.0.1", 0), Replica) as server:
        server.mode, server.total, server.state, server.senders = "", 0, {}, set()
        server.settings = {"url": f"http://127.0.0.1:{server.server_port}", "allow_private": True}
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def icp(replica):
    """As a tool gets it."""

    def open_wallet(context: Context):
        """Open the wallet."""
        return context.icp.using(**replica.settings, root_key=public(ROOT), timeout=20)

    return LmmAgent(tools=[open_wallet]).ask_sync("open the wallet").value


@pytest.mark.parametrize("mode", ["", "root", "slow"])
def test_calls_are_signed_with_the_tools_key_and_their_replies_verified(replica, icp, mode):
    replica.mode = mode
    assert icp.update_sync(CANISTER, "add", (Types.Nat, 5)) == 5
    assert icp.query_sync(CANISTER, "total", returns=Types.Nat) == 5
    assert replica.senders == {icp.principal}


@pytest.mark.parametrize("mode", ["forged", "unvouched", "elsewhere", "stale", "unsigned", "junk"])
def test_a_reply_that_cannot_be_verified_is_an_error(replica, icp, mode):
    replica.mode = mode
    with pytest.raises(CanisterError, match="no verified result"):
        icp.query_sync(CANISTER, "total")
    with pytest.raises(CanisterError, match="may have had its effect") as caught:
        icp.update_sync(CANISTER, "add", (Types.Nat, 5))
    assert (replica.total, caught.value.repeatable) == (5, False)


def test_the_reply_to_another_query_is_not_taken(replica, icp):
    replica.mode = "replayed"
    with pytest.raises(CanisterError, match="signature is wrong"):
        icp.query_sync(CANISTER, "total")
    assert icp.using(verify=False).query_sync(CANISTER, "total") == 0


def test_by_default_only_the_main_networks_key_is_trusted(replica, icp):
    with pytest.raises(CanisterError, match="signature is wrong"):
        type(icp)(icp.key, **replica.settings).query_sync(CANISTER, "total")


def test_a_rejection_gives_the_canisters_reason(icp):
    for call in (icp.query_sync, icp.update_sync):
        with pytest.raises(CanisterError, match="was rejected: no such method"):
            call(CANISTER, "subtract")


def test_nothing_is_sent_past_the_guard_or_with_bad_arguments(replica, icp):
    with pytest.raises(CanisterError):
        icp.using(allow_private=False).query_sync(CANISTER, "total")
    with pytest.raises(LmmError, match="not the id"):
        icp.query_sync("../status", "total")
    with pytest.raises(LmmError, match="pair"):
        icp.update_sync(CANISTER, "add", 5)
    assert not replica.senders
