# The field's usual split of IU X-Ray, with its tokens. The models are those of iu-cpu.
run: [iu-r2gen]
cohorts:
  iu-r2gen:
    source: iu
    extends: cpu
    systems: [no-arl, full-arl, hrg, hrgr-agent, grounded]
    split_file: annotation.json # From R2Gen's IU X-Ray download.
    # The file has chosen the studies, so none is filtered out.
    selection: {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    scoring: {tokens: r2gen}
