# The field's usual split of IU X-Ray, with its tokens. The models are those of iu-cpu.
run: [iu-r2gen]
systems:
  grounded-benchmark: {method: grounded, denials: benchmark}
  smolvlm: # Like gpt2, it is run only if you add it to the cohort's `systems`.
    method: vlm
    model: HuggingFaceTB/SmolVLM-256M-Instruct
    processor: {do_image_splitting: false}
    max_new_tokens: 80
    batch_size: 16
  smolvlm-tuned: # Likewise. It needs the extra `trl`. See docs/tuning.md.
    method: tuned-vlm
    model: HuggingFaceTB/SmolVLM-256M-Instruct
    processor: # A quarter of the model's usual pixels and tokens, which a CPU can afford.
      do_image_splitting: false
      size: {longest_edge: 256}
      max_image_size: {longest_edge: 256}
      image_seq_len: 16
    prompt: Findings? # A tuned model needs no instruction, and every token costs time.
    max_new_tokens: 100
    training: {max_epochs: 2}
    threads: 8
    against: [smolvlm]
cohorts:
  iu-r2gen:
    source: iu
    extends: cpu
    systems: [no-arl, full-arl, hrg, hrgr-agent, transformer, r2gen, grounded]
    split_file: annotation.json # From R2Gen's IU X-Ray download.
    # The file has chosen the studies, so none is filtered out.
    selection: &whole {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    scoring: {tokens: r2gen}
    overrides: # Small enough for one core. presets/r2gen-full.yaml has R2Gen's own size.
      transformer: &small-transformer
        generator:
          backbone: {stages: 3, grid: 4} # As `grounded` has it, so the features are shared.
          size: 128
          visual_dropout: 0.1
          word_dropout: 0.3
          max_words: 30
          transformer: {layers: 2, encoder_layers: 1, heads: 4, feed_forward: 256}
          training:
            learning_rate: 2.0e-3
            weight_decay: 0.05
            batch_size: 16
            warmup_epochs: 1
            decay: cosine
            clip_norm: 100
            min_epochs: 24
            max_epochs: 24
        decoding: &beam {beam: 3, length_penalty: 1, min_length: 35}
      r2gen: {<<: *small-transformer, decoding: {beam: 2, min_length: 33}}
      gpt2: # Add it to `systems`. It needs the extra `transformers`.
        generator:
          size: 128
          max_words: 40
          language_model: {frozen_layers: 5}
          word_dropout: 0
          training:
            {learning_rate: 1.0e-3, batch_size: 16, warmup_epochs: 0.25, decay: cosine,
             clip_norm: 100, min_epochs: 3, max_epochs: 3}
        decoding: *beam
  iu-r2gen-folds: # The same studies, each tested once. Give `--set 'run=[iu-r2gen-folds]'`.
    source: iu
    extends: cpu
    systems: [grounded, grounded-benchmark]
    split_file: annotation.json
    folds: 5
    selection: *whole
    scoring: {tokens: r2gen}
