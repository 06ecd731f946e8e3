# Every table and figure of both papers on IU X-Ray, with no GPU. It is `paper` with frozen
# backbones, and with ResNet-50 in place of ResNet-152. `--set 'run=[hrgr-iu]'` runs one cohort.
run: [hou-iu, hrgr-iu]
joined: [hou-iu, hrgr-iu]
systems:
  no-arl-frozen:
    encoder: two-branch
    decoder: hierarchical
    mlc:
      backbone: &resnet18 {name: resnet18.tv_in1k, frozen: true, grid: 2}
    generator:
      backbone: *resnet18
  full-arl-frozen: {base: no-arl-frozen, reward: adversarial, against: [full-arl]}
cohorts:
  hou-iu:
    source: iu
    systems: [cnn-rnn, coatt, mvh, nlgr-ccr, no-arl, arl-fd, arl-ad, full-arl]
    extras: [sweep, grid]
    threads: 1
    mlc:
      backbone: &vgg {name: vgg16.tv_in1k, frozen: true, grid: 2}
    generator:
      backbone: &resnet {name: resnet50.tv_in1k, frozen: true, grid: 2}
      # On so few studies, CIDEr stalls long before the validation loss stops falling.
      training: &long-enough {min_epochs: 30}
    backbone_grid: [*vgg, *resnet]
    nearest_backbone: *resnet
  hrgr-iu:
    source: iu
    systems:
      [cnn-rnn, lrcn, adaatt, att2in, coatt, hrgr-generation, hrgr-retrieval, hrg, hrgr-agent]
    threads: 1
    selection: {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    split: {train: 7, val: 2, test: 1}
    generator: # Li et al. give no schedule. CIDEr can peak before the loss flattens, near epoch 10.
      backbone: &densenet {name: densenet121.tv_in1k, frozen: true, stages: 1, grid: 4}
      max_sentences: 7
      max_words: 15
      training: {learning_rate: 5.0e-4, batch_size: 16, min_epochs: 10}
    reinforcement: {optimizer: adam, batch_size: 16}
    nearest_backbone: *densenet
  hou-trained: # What training the backbones adds, on ResNet-18. Give `--set 'run=[hou-trained]'`.
    source: iu
    systems: [no-arl, full-arl, no-arl-frozen, full-arl-frozen]
    mlc:
      backbone: {name: resnet18.tv_in1k}
    generator:
      backbone: {name: resnet18.tv_in1k}
      training: *long-enough
    # ARL is at its best after one epoch here, and each further one takes minutes.
    reinforcement: {patience: 2}
    nearest_backbone: *resnet18
    claims:
      trained-backbones:
        says: Training the backbones improves on freezing them.
        system: no-arl
        beats: no-arl-frozen
        scores: [auc, cider, f1_macro]
