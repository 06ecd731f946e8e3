# Real IU X-Ray on a laptop: Hou's selection, on cached features of a frozen ResNet-18.
# What differs from the paper's settings was chosen on the validation split.
run: [iu]
cohorts:
  iu:
    source: iu
    threads: 1
    mlc:
      backbone: &resnet18 {name: resnet18.a1_in1k, frozen: true, grid: 2}
      dropout: 0.8
      training: {learning_rate: 1.0e-4, weight_decay: 1}
    generator:
      backbone: *resnet18
      size: 256
      training: {learning_rate: 5.0e-4, max_epochs: 30, patience: 10}
    discriminators: {max_epochs: 10}
    reinforcement: {max_epochs: 8}
    nearest_backbone: *resnet18
