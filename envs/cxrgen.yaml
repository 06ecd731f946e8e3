# Everything that cxrgen needs, Java included. docs/start.md says how to use it.
name: cxrgen
channels:
  - conda-forge
dependencies:
  - python=3.11
  - openjdk=17
  - pip
