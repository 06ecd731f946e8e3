# The papers' claims, and the repaired systems, judged on five folds of IU X-Ray.
run: [iu]
cohorts:
  iu:
    source: iu
    extends: cpu
    folds: 5
    systems:
      [no-arl, arl-fd, arl-ad, full-arl, hrgr-generation, hrgr-retrieval, hrg, hrgr-agent,
       no-arl-plus, arl-plus, ccr-plus, grounded]
    # Each network is trained five times, so it has half the size of iu-cpu's, and fewer epochs.
    generator: {size: 128, training: {learning_rate: 2.0e-3, min_epochs: 10, max_epochs: 16}}
    discriminators: {max_epochs: 4}
    reinforcement: {max_epochs: 2}
    overrides:
      hrgr-agent: {reinforcement: {max_epochs: 3}}
