"""What every other package uses: errors, randomness, paths, memory and progress."""
