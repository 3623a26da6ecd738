"""Katas, guidance, the folders that agents work in, and snapshots of them."""
