# MIMIC-CXR on a laptop: a seeded sample of Hou's selection, a little larger than IU X-Ray's, with
# the systems and settings of iu-cpu. They were chosen on IU X-Ray, and not tuned for this.
run: [mimic]
cohorts:
  mimic:
    source: mimic
    selection: {sample: 3000, sample_normal_share: 0.5}
    extends: cpu
