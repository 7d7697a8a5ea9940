"""The worst likely assignment bound. Proof: docs/appendix/guarantees.md#the-worst-likely-assignment."""
