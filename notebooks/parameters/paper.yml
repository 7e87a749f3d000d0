# The papers' own repetition counts. Each chapter takes the names that it has.
n_seeds: 10
n_epochs: 1000
n_permutations: 1000
n_runs: 250
n_splits: 100
max_rank: 50
