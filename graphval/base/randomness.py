"""Independent random streams from one seed."""

import zlib

import numpy as np

from graphval.base.arrays import Array, Floats


def stream(seed: int, *purpose: str | int) -> np.random.Generator:
    """A generator for one named purpose. It is unrelated to `default_rng(seed)`, which may have chosen the labels."""
    path = tuple(zlib.crc32(part.encode()) if isinstance(part, str) else int(part) for part in purpose)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=path))


def node_uniforms(key_hashes: Array, columns: int, seed: int, *purpose: str | int) -> Floats:
    """`columns` uniform numbers per node, which depend on its key and never on the other nodes."""
    salts = stream(seed, *purpose).integers(0, 2**64, size=columns, dtype=np.uint64)
    bits = key_hashes[:, None] ^ salts
    for shift, odd in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # the SplitMix64 finaliser
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(odd)
    uniforms: Floats = ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
    return uniforms
