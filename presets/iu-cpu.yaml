# Real IU X-Ray on a laptop: Hou's selection and the papers' systems, on cached features of a
# frozen ResNet-18. Its settings are cohort_bases.cpu in config.yaml.
run: [iu]
cohorts:
  iu:
    source: iu
    extends: cpu
