# Real IU X-Ray on a laptop: Hou's selection and every system, on cached features of a frozen
# ResNet-18. What differs from the paper's settings was chosen on the validation split.
run: [iu]
cohorts:
  iu:
    source: iu
    systems:
      [no-arl, arl-fd, arl-ad, full-arl, cnn-rnn, lrcn, adaatt, att2in, coatt, mvh, nlgr-ccr,
       hrgr-generation, hrgr-retrieval, hrg, hrgr-agent, grounded]
    threads: 1
    # Gives 26 templates from this training split, near the 28 assumed of Li et al. 100 gives 4.
    templates: {min_reports: 35}
    mlc:
      backbone: &resnet18 {name: resnet18.a1_in1k, frozen: true, grid: 2}
      dropout: 0.8
      training: {learning_rate: 1.0e-4, weight_decay: 1}
    generator:
      backbone: *resnet18
      size: 256
      visual_dropout: 0.5
      word_dropout: 0.3
      drop_repeats: true
      stop_threshold: 0.7
      # Validation CIDEr is noisy, and can peak while every report is still a normal one.
      training: {learning_rate: 1.0e-3, min_epochs: 12, max_epochs: 24, patience: 12}
    discriminators: {max_epochs: 8, patience: 3}
    reinforcement: {max_epochs: 5, patience: 3}
    overrides:
      # Its clinical reward is noisy: at 5e-5, four epochs undo the language model.
      nlgr-ccr: {reinforcement: {optimizer: adam, learning_rate: 5.0e-6, batch_size: 16}}
      hrgr-agent: {reinforcement: {optimizer: adam, batch_size: 16, max_epochs: 8}}
    nearest_backbone: *resnet18
    backbone_grid: [*resnet18, {name: resnet50.a1_in1k, frozen: true, grid: 2}]
