# `cxrgen run --slurm` reads this in place of profiles/default. Partition and account are under
# `slurm` in the settings. See docs/cluster.md.
executor: slurm
jobs: 50
# Downloads, and small tables and figures, run on the login node.
local-cores: 2
# A retry asks for more memory and time.
retries: 2
keep-going: true
# A shared file system can be slow to show what another node wrote.
latency-wait: 60

# As in profiles/default.
rerun-triggers: [mtime, params, input, software-env]
rerun-incomplete: true
