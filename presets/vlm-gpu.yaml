# A vision-language model of 4 billion parameters, tuned and then reinforced on R2Gen's split of
# IU X-Ray. It needs a GPU and the extra `trl`, and has not been run. See docs/tuning.md.
run: [vlm-gpu]
systems:
  qwen-tuned:
    method: tuned-vlm
    model: Qwen/Qwen3-VL-4B-Instruct
    views: both
    max_new_tokens: 128
    training: {learning_rate: 2.0e-4}
    against: [grounded]
  qwen-findings: &reinforced
    method: reinforced-vlm
    base: qwen-tuned
    reward: findings
    training: {learning_rate: 2.0e-5, epoch_studies: 512}
  qwen-adversarial: {<<: *reinforced, reward: adversarial, against: [qwen-findings]}
cohorts:
  vlm-gpu:
    source: iu
    systems: [qwen-tuned, qwen-findings, qwen-adversarial, grounded]
    split_file: annotation.json # From R2Gen's IU X-Ray download.
    selection: {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    scoring: {tokens: r2gen}
