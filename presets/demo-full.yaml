# The papers' systems and our own, with every table and figure, on phantoms with faint findings.
sources:
  phantom: {difficulty: hard, studies: 1200}
cohorts:
  demo:
    systems:
      [no-arl, arl-fd, arl-ad, full-arl, cnn-rnn, lrcn, adaatt, att2in, coatt, mvh, nlgr-ccr,
       hrgr-generation, hrgr-retrieval, hrg, hrgr-agent, no-arl-plus, arl-plus, ccr-plus, grounded]
    extras: [sweep, grid]
    threads: 1
    mlc: {training: {max_epochs: 10}}
    generator: {training: {learning_rate: 3.0e-3, max_epochs: 20}}
    discriminators: {max_epochs: 3}
    reinforcement: {optimizer: sgd, max_epochs: 2}
    overrides:
      nlgr-ccr: {reinforcement: {learning_rate: 5.0e-5}}
      hrgr-agent: {reinforcement: {optimizer: adam, batch_size: 16}}
