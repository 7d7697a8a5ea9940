"""Error bounds, sampling designs and the check of their assumption."""
