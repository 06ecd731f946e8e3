# The settings of Hou et al. 2021, sections IV-A and IV-B, for a GPU. They are the
# cohort_defaults of config.yaml: ResNet-152, VGG-16, size 512, and each stage's optimiser.
run: [hou-iu]
cohorts:
  hou-iu:
    source: iu
    vocabulary: {min_count: 3}
  hou-mimic: # Not in `run`: cxrgen has no reader for MIMIC-CXR, so it cannot be built.
    source: mimic
    vocabulary: {min_count: 5}
