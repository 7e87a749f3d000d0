# Few repetitions, to try the whole book. Its numbers are rough and its verdicts carry no weight.
n_seeds: 2
n_epochs: 60
n_permutations: 99
n_runs: 10
n_splits: 4
max_rank: 14
n_surrogates: 19
n_tables: 2
n_points: 100
n_each: 1
max_trials: 2000
held_out: [fruity, meaty]
