# Real IU X-Ray on a laptop: Hou's selection and model, on cached features of a frozen ResNet-18.
# What differs from the paper's settings was chosen on the validation split.
run: [iu]
cohorts:
  iu:
    source: iu
    mlc:
      backbone: &resnet18 {name: resnet18.a1_in1k, frozen: true}
    generator:
      backbone: *resnet18
      size: 256
      training: {learning_rate: 5.0e-4, max_epochs: 40, patience: 10}
    discriminators: {max_epochs: 10}
    reinforcement: {max_epochs: 8}
