"""The worst likely assignment bound. Proof: docs/guarantees.md#worst-likely-assignment."""
