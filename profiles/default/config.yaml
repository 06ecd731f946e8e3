# Snakemake reads this on every run, because it lies beside the Snakefile.
cores: all
# The default starts a solver each time that a job ends.
scheduler: greedy
# No `code` trigger: it goes by a script's modification time. Each rule has a digest of its code
# among its params instead.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
