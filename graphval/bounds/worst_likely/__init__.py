"""The worst likely assignment bound. Proof: docs/guarantees.md#the-worst-likely-assignment."""
