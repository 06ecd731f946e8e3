# What `--sdm conda` adds to each job. It has no Python, so that a job runs the very cxrgen that
# planned it, and PyTorch is not installed twice.
channels:
  - conda-forge
dependencies:
  - openjdk=17
