# R2Gen's own settings on IU X-Ray, for a GPU. docs/systems.md says what still differs.
run: [r2gen-full]
cohorts:
  r2gen-full:
    source: iu
    systems: [transformer, r2gen]
    seeds: [9223]
    split_file: annotation.json # From R2Gen's IU X-Ray download.
    selection: {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    vocabulary: {min_count: 3}
    image_size: 224
    generator:
      backbone: {name: resnet101.tv_in1k}
      size: 512
      visual_dropout: 0.5
      transformer:
        {layers: 3, encoder_layers: 3, heads: 8, feed_forward: 512, dropout: 0.1, memory_slots: 3}
      training:
        optimizer: amsgrad
        learning_rate: 1.0e-4
        backbone_learning_rate: 5.0e-5
        weight_decay: 5.0e-5
        decay: step
        step_epochs: 50
        clip_value: 0.1
        augmentation: {crop: 0.875} # 224 of 256 pixels.
        batch_size: 16
        max_epochs: 100
        patience: 50
        # R2Gen's loss is a mean over tokens, and a report has about 40.
        loss_weights: {word: 0.025}
    decoding: {beam: 3}
    scoring: {tokens: r2gen-original}
