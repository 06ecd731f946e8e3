# The field's usual split of IU X-Ray, with its tokens. The models are those of iu-cpu.
run: [iu-r2gen]
cohorts:
  iu-r2gen:
    source: iu
    systems: [no-arl, full-arl, hrg, hrgr-agent, grounded]
    split_file: annotation.json # From R2Gen's IU X-Ray download.
    # The file has chosen the studies, so none is filtered out.
    selection: {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    scoring: {tokens: r2gen}
    threads: 1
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
      nlgr-ccr: {reinforcement: {optimizer: adam, learning_rate: 5.0e-6, batch_size: 16}}
      hrgr-agent: {reinforcement: {optimizer: adam, batch_size: 16, max_epochs: 8}}
    nearest_backbone: *resnet18
    backbone_grid: [*resnet18, {name: resnet50.a1_in1k, frozen: true, grid: 2}]
