# Real IU X-Ray on a laptop: Hou's selection and every system, on cached features of a frozen
# ResNet-18. Its settings are cohort_bases.cpu in config.yaml.
run: [iu]
cohorts:
  iu:
    source: iu
    extends: cpu
