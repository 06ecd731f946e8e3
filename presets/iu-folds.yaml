# The papers' claims, judged on five folds of IU X-Ray. The models are those of iu-cpu.
run: [iu]
cohorts:
  iu:
    source: iu
    extends: cpu
    folds: 5
    systems:
      [no-arl, arl-fd, arl-ad, full-arl, hrgr-generation, hrgr-retrieval, hrg, hrgr-agent,
       no-arl-plus, arl-plus, ccr-plus, grounded]
