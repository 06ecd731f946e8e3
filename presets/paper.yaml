# Both papers' own settings, for a GPU. Hou's are the cohort_defaults of config.yaml, from
# sections IV-A and IV-B: ResNet-152, VGG-16, size 512, and each stage's optimiser.
run: [hou-iu, hrgr-iu]
joined: [hou-iu, hou-mimic, hrgr-iu]
sources:
  mimic:
    observations: {method: official}
cohorts:
  hou-iu:
    source: iu
    systems: &hou [cnn-rnn, coatt, mvh, nlgr-ccr, no-arl, arl-fd, arl-ad, full-arl]
    extras: [sweep, grid]
    vocabulary: {min_count: 3}
  hou-mimic: # Set sources.mimic and add it to `run`. Until then its tables are marked missing.
    source: mimic
    # The paper's size and share of No Finding. These are not the authors' own studies.
    selection: {sample: 19364, sample_normal_share: 0.5}
    systems: *hou
    extras: [sweep, grid]
    vocabulary: {min_count: 5}
  hrgr-iu: # Li et al. 2018. All but the split are assumptions: see docs/systems.md.
    source: iu
    systems:
      [cnn-rnn, lrcn, adaatt, att2in, coatt, hrgr-generation, hrgr-retrieval, hrg, hrgr-agent]
    selection: {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    split: {train: 7, val: 2, test: 1}
    generator:
      backbone: {name: densenet121.tv_in1k}
      max_sentences: 7
      max_words: 15
      training: {learning_rate: 5.0e-4, batch_size: 16, max_epochs: 30, patience: 30}
    reinforcement: {optimizer: adam, batch_size: 16, max_epochs: 30, patience: 30}
