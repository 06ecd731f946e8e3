# Every setting, with its default. A preset, your own config.yaml or `--set a.b=VALUE` overlays
# it: sections are merged and lists are replaced. Paths are relative to the working folder.

run: [demo] # The cohorts that the named targets build.
joined: [] # The cohorts whose tables results/paper/ puts together.
device: auto # auto, cpu, cuda or cuda:N. A change reruns nothing.
jobs_per_gpu: 1 # The most at once on each GPU of this machine. auto and cuda use them all.
checkpoint_minutes: 10 # Between checkpoints within an epoch. A change reruns nothing.
plugins: [] # Your own Python files of methods, metrics or parts of networks. See docs/plugins.md.

slurm: # For `cxrgen run --slurm`. null leaves each to the cluster. See docs/cluster.md.
  account: null
  partition: null
  gpu_partition: null # For the jobs that use a GPU. null is `partition`.
  gres: null # Such as gpu:1 or gpu:a100:1: those jobs then ask with --gres, and not --gpus.
  max_minutes: null # The partitions' time limit, such as 2880 or 48:00:00. No job asks for more.

# A source is a collection of studies. See docs/sources.md. Add those of the readers nih,
# chexpert-plus and rexgradient as `NAME: {reader: nih, root: FOLDER}`.
sources:
  iu:
    reader: iu
    # Each is an archive, a folder or the URL of an archive. Films can be PNG, JPEG or DICOM, and
    # reports can be the Kaggle edition's indiana_reports.csv.
    reports: https://openi.nlm.nih.gov/imgs/collections/NLMCXR_reports.tgz
    images: https://openi.nlm.nih.gov/imgs/collections/NLMCXR_png.tgz
    reports_sha256: null # For a download from elsewhere. Those of Open-i's archives are built in.
    images_sha256: null
    views: null # A table of each film's view. Without one, the pixels decide.
    max_bad_share: 0.2 # The run stops if more of the reports, or of the films, are broken or missing.
    max_share_without_findings: 0.5 # It stops too if more of the reports have no findings.
    observations: &observations # The labels that models are trained on.
      method: builtin # builtin, command, chexbert, file or official. See docs/labeler.md.
      sections: [findings] # findings, impression or both.
      rules: null # A folder that replaces resources/labeler.
      command: null # Your CheXpert labeler, with {input} and {output} for its two files.
      command_folder: null # Where the command runs.
      checkpoint: null # CheXbert's chexbert.pth, in place of the one on the hub.
      bert_folder: null # The config.json and vocab.txt of its BERT, likewise.
      file: null # Labels in the columns of CheXpert, CheXbert or MIMIC-CXR.
    mesh: &mesh
      method: builtin # builtin, mti, mti-files or xml.
      sections: [findings] # For builtin and mti.
      lexicon: null # A file that replaces the one in resources/mesh.
      rules: null # The folder whose cues decide what is denied.
      count_denied: false # true counts a disease even when it is denied, as MTI does.
      xml_terms: major # IU's own terms: major (its coders') or automatic.
      mti_files: null # Saved MTI output: a file, or a folder of them.
      mti_email: null # NLM requires one. The key comes from the variable UTS_API_KEY.
      mti_url: https://ii.nlm.nih.gov/cgi-bin/II/UTS_Required/API_batchValidationII.pl # Batches.
      mti_login_url: https://utslogin.nlm.nih.gov/cas/v1 # Tickets.
      mti_options: -opt1L_DCMS # MTI's own options.
      mti_batch_size: 40 # Reports a request.
      mti_timeout: 900 # Seconds to wait for an answer.
      mti_retries: 5 # Further attempts at a batch, with growing pauses.
      mti_max_failures: 0 # So many reports on which MTI fails may be left without terms.
  mimic:
    reader: mimic
    root: null # MIMIC-CXR-JPG or MIMIC-CXR, whole or in part: the folder that has files/ in it.
    reports: null # mimic-cxr-reports.zip, or a folder of it or of its content. null is `root`.
    tables: null # The folder of the metadata, label and split tables. null is `root`.
    official_split: false # true replaces the `split` of its cohorts.
    max_bad_share: 0.2 # What has not been downloaded does not count.
    max_share_without_findings: 0.5
    observations: *observations
    mesh: *mesh
  manifest: # Any other collection.
    reader: manifest
    file: null # A table with a row for each film. See docs/manifest.md.
    columns: {} # Its own headings, such as {study_id: Accession}. null leaves a column unread.
    encoding: utf-8 # Such as cp1252 or utf-16.
    parse_sections: true # false learns and scores all of a whole report's sections together.
    use_split: true # Its split column, if it has one, replaces the `split` of its cohorts.
    label_names: {} # Where it has labels and no reports: the observation that a label stands for.
    max_bad_share: 0.2
    max_share_without_findings: 0.5
    observations: *observations
    mesh: *mesh
  phantom: # Drawn films and made-up reports, in IU's file format.
    reader: phantom
    studies: 800
    size: 96 # Pixels.
    difficulty: easy # `hard` makes the findings rare and faint.
    seed: 0
    views: null
    max_bad_share: 0.2
    max_share_without_findings: 0.5
    observations: *observations
    mesh: *mesh

# A system is a `method` with its settings, which overlay the cohort's. Without `method`, it is an
# encoder and a decoder, a `base` system trained further on a reward, or a floor.
# Each is tested against its base, the floors, and those in `against`. See docs/systems.md.
systems:
  no-arl: {encoder: two-branch, decoder: hierarchical}
  # fluency_weight is lambda of Eq. 10: 1 is fluency alone, 0 is accuracy alone.
  arl-fd: {base: no-arl, reward: adversarial, fluency_weight: 1}
  arl-ad: {base: no-arl, reward: adversarial, fluency_weight: 0}
  full-arl:
    base: no-arl
    reward: adversarial
    fluency_weight: 0.5
    against: [arl-fd, arl-ad, cnn-rnn, coatt, mvh, nlgr-ccr]
  no-arl-plus: {method: supervised-plus, against: [no-arl]} # See docs/arl.md for settings.
  arl-plus: {method: reinforced-plus, base: no-arl-plus, against: [no-arl, ccr-plus]}
  ccr-plus: {method: reinforced-plus, base: no-arl-plus, reward: cider-clinical} # Its control.
  cnn-rnn: {encoder: cnn, decoder: cnn-rnn}
  lrcn: {encoder: cnn, decoder: lrcn}
  adaatt: {encoder: cnn, decoder: adaatt}
  att2in: {encoder: cnn, decoder: att2in}
  coatt: {encoder: tagging, decoder: coatt}
  mvh: {encoder: multi-view, decoder: mvh}
  nlgr: {encoder: cnn, decoder: nlgr}
  nlgr-ccr:
    base: nlgr
    reward: cider-clinical
    clinical_weight: 10 # Of the clinical reward, beside CIDEr.
    baseline_decay: 0.95 # Of the moving average that it is set against.
    # Its rewards are many times ARL's. With ARL's SGD, one epoch ruins the generator.
    reinforcement: {optimizer: adam, learning_rate: 5.0e-6, batch_size: 16}
  hrgr-generation: {encoder: per-view, decoder: hrgr-generation}
  hrg: {encoder: per-view, decoder: hrgr-hybrid, against: [hrgr-generation]}
  hrgr-agent:
    base: hrg
    reward: cider-increments
    discount: 0.95
    greedy_baseline: true # false is plain REINFORCE, as Li et al. print it.
    against: [hrgr-generation, hrgr-retrieval, cnn-rnn, lrcn, adaatt, att2in, coatt]
  hrgr-retrieval: {base: hrgr-agent, keep: retrieved}
  transformer: {encoder: transformer, decoder: transformer} # See docs/systems.md.
  r2gen: {encoder: transformer, decoder: r2gen, against: [transformer]}
  gpt2: {encoder: patches, decoder: gpt2, against: [r2gen]}
  grounded: {method: grounded, against: [full-arl, hrgr-agent]}
  constant: {floor: constant}
  random: {floor: random}
  nearest: {floor: nearest}
  indication: {floor: indication}

# What every cohort starts from: the settings of Hou et al. 2021, sections IV-A and IV-B.
cohort_defaults:
  systems: [no-arl, full-arl]
  floors: [constant, random, nearest, indication] # In every comparison. The last needs `context`.
  target: findings # What systems write: findings, impression or both. See docs/running.md.
  context: [] # [indication] gives it to the systems that can read text.
  extras: [] # sweep, grid or both: the default target then trains them too.
  threads: 8 # The most cores for one training job. With many small systems, 1 is faster.
  seeds: [0] # Each system is trained once per seed, on the same split.
  selection:
    views: both # `any` keeps a study with only a frontal film, which then stands for both.
    min_sentences: 3 # 4 reads the paper's "more than three" strictly.
    require_labels: true # A study needs an observation and a MeSH term.
    min_mesh_count: 20 # Rarer MeSH terms are not labels.
    max_normal_share: 0.6 # No Finding is under-sampled to below this. 1 keeps all.
    sample: null # Keep only so many studies, drawn from those that pass the rest.
    sample_normal_share: null # The sample's share of No Finding. null leaves it as it is.
    uncertain_is_positive: true # Not mentioned is always negative.
    seed: 0
  split: {train: 7, val: 1, test: 2, seed: 0} # With train and val 0, every study is tested.
  folds: null # Cross-validate over so many folds of patients. See docs/running.md.
  split_file: null # R2Gen's annotation.json, or a table of study_id and split. Replaces `split`.
  also_train_on: [] # Other sources, whose studies join the training split. See docs/grounded.md.
  added_sample: null # Take only so many studies from each of those.
  vocabulary:
    min_count: 3 # Rarer words of the training split become <unk>. From 2, so do those of one patient alone.
  word2vec:
    corpus: train # `all` is the paper's "total reports", which lets test text in.
    window: 5
    epochs: 20
    seed: 0
  templates:
    min_reports: 100 # Training reports that must hold one of a template's variants.
  image_size: 224
  cpu_precision: auto # Backbones, and training, use bf16 if the CPU has it. Or fp32. A change reruns nothing.
  mlc: # The branch that predicts observations and MeSH terms.
    backbone:
      name: vgg16.tv_in1k # A timm id, a hub model's owner/name, or `small`. See docs/systems.md.
      pretrained: true # Weights that cannot be had are an error. false starts from random ones.
      weights: null # A .safetensors or .pth file, in place of the download.
      frozen: false # true caches each view's features and trains only what follows.
      stages: 2 # If frozen: how many of the last stages give features.
      grid: 1 # If frozen: features are pooled to this many cells a side.
    dropout: 0
    class_weights: balanced # `as-printed` is Eq. 2 to the letter, which favours the majority.
    training:
      optimizer: adam # adam or sgd.
      learning_rate: 5.0e-4
      momentum: 0.9 # For sgd.
      weight_decay: 0 # Decoupled, with adam.
      batch_size: 20
      min_epochs: 1 # No earlier epoch is kept.
      max_epochs: 200
      patience: 5 # Stop after this many epochs without a lower validation loss.
  generator: # The CNN branch and the decoder.
    backbone:
      name: resnet152.tv_in1k
      pretrained: true
      weights: null
      frozen: false
      stages: 2
      grid: 1
    size: 512 # Of embeddings and LSTMs. Visual and topic vectors are twice this.
    visual_dropout: 0
    word_dropout: 0
    max_sentences: 10 # Limits on generated reports. References are never cut.
    max_words: 50
    stop_threshold: 0.5
    drop_repeats: false # true leaves out a sentence that the report holds already.
    lrcn_image_layer: 2 # Which of LRCN's two LSTMs reads the image.
    coatt_tags: 10 # The likeliest tags, which CoAtt attends to.
    hrgr_layers: 2 # Of HRGR's sentence decoder.
    transformer: # Of `transformer` and `r2gen`, whose width is `size`.
      layers: 3
      encoder_layers: 3
      heads: 8
      feed_forward: 512
      dropout: 0.1
      memory_slots: 3 # Of R2Gen's relational memory.
    language_model: # Of `gpt2`.
      name: distilbert/distilgpt2 # A GPT-2 on the Hugging Face hub, or its folder.
      frozen_layers: 0 # So many of the lowest neither learn nor see the film.
    training:
      optimizer: adam # adam, sgd or amsgrad, which is R2Gen's Adam.
      learning_rate: 5.0e-5
      backbone_learning_rate: null # If the backbone is trained. null is learning_rate.
      warmup_epochs: 0 # The rates rise from 0 over so many.
      decay: none # cosine falls to 0 at max_epochs. step divides by 10 every step_epochs.
      step_epochs: 50
      clip_norm: null # The most for the gradient's norm. The loss is a sum, so norms are large.
      clip_value: null # The most that any one of its values may be.
      # If the backbone is trained: the share of a film's side that is kept, and the most degrees.
      augmentation: {crop: 1, rotation: 0}
      momentum: 0.9
      weight_decay: 0
      batch_size: 20
      min_epochs: 1
      max_epochs: 200
      patience: 5 # Epochs without a higher validation CIDEr.
      # Eq. 7, then the terms of HRGR, of CoAtt and MvH, and of MvH.
      loss_weights: {stop: 1, word: 1, template: 1, concept: 1, disagreement: 1}
  decoding: # A change here retrains nothing. See docs/systems.md.
    beam: 1 # 1 is greedy. At most 64.
    length_penalty: 0 # A draft's log-probability is divided by its length to this power.
    no_repeat: 0 # No run of so many tokens comes twice. 0 bans none.
    min_length: 0 # Tokens before a decoder that writes the whole report may stop.
  discriminators: # Their pre-training.
    optimizer: adam
    learning_rate: 5.0e-4
    momentum: 0.9
    weight_decay: 0
    batch_size: 20
    min_epochs: 1
    max_epochs: 200
    patience: 1 # Epochs without a lower validation loss.
    mismatched_negatives: false # true adds real reports with wrong labels to Eq. 12, in ARL too.
  reinforcement: # Every policy-gradient stage. In ARL, the discriminators too.
    optimizer: sgd
    learning_rate: 5.0e-5
    momentum: 0.9
    weight_decay: 0
    batch_size: 5
    min_epochs: 1
    max_epochs: 200
    patience: 5 # Epochs without a higher validation CIDEr.
  overrides: {} # A system's settings in this cohort alone, under its name.
  grounded: # See docs/grounded.md.
    style: calibrated # Words follow probabilities. `assertive` never hedges, and knows 13 findings.
    denials: seen # It denies only what it can see. `benchmark` denies what the references do.
    least_hedged: 0.1 # Times `strictness`, the lowest probability at which a grave finding is hedged.
    max_hedges: 3 # A report names so many possible findings, and sums up the rest. null names all.
    strictness: 1.1 # Higher states fewer and surer findings.
    backbones: # They read both films. With none in either list, it compares thumbnails.
      - {name: resnet18.a1_in1k, pretrained: true, weights: null, frozen: true, stages: 3, grid: 4}
    frontal_backbones:
      - name: convnext_tiny.fb_in22k
        pretrained: true
        weights: null
        frozen: true
        stages: 4
        grid: 4
    max_studies: 5000 # So many span the regressions, which are fitted on every study.
    finding_ridge: 2 # The penalties of the two regressions.
    wording_ridge: 8
    shared_weight: 2 # How much a finding's score borrows from those that tend to come with it.
    min_reports: 3 # Patients whose reports must share a wording before it is kept.
    wording_groups: 96 # Groups of training reports that are worded alike.
    bleu_weight: 10 # Of a draft's expected BLEU-4, beside its expected CIDEr.
    max_edits: 3 # Normal sentences swapped into a draft, or added.
    tuning: # Of copies of the last backbone, on the frontal film.
      epochs: 0 # With 0, every backbone stays frozen.
      folds: 2 # One copy for each. It leaves that fold's patients out, and is calibrated on them.
      learning_rate: 1.0e-4
      head_learning_rate: 1.0e-3
      weight_decay: 0.05
      batch_size: 32
      augmentation: {crop: 0.92, rotation: 9}
      exposure: 0.2 # The most that a film's contrast and brightness are changed by.
      weight: 1 # Of the tuned scores, beside the probes'.
  nearest_backbone: # The features that `nearest` compares. null compares thumbnails.
    {name: resnet18.a1_in1k, pretrained: true, weights: null, frozen: true, stages: 2, grid: 1}
  lambda_sweep: [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1] # Figure 8.
  backbone_grid: [{name: vgg16.tv_in1k}, {name: resnet152.tv_in1k}] # Table 5: each in each branch.
  scoring: # A change here retrains nothing.
    tokens: coco # coco, r2gen or r2gen-original.
    resamples: 1000 # For bootstrap intervals.
    uncertain_is_positive: true
    metrics: [] # Beyond the default ones, each a name or {name: settings}. See docs/metrics.md.
    primary: [finding_f1_pooled, f1_macro, cider] # The scores of the verdict, and of Holm's correction.
    baseline: null # A system that every other is tested against, as well as against the best floor.
    by: [] # Columns, such as site or sex, whose groups get scores. `normal` needs no column.
    by_file: null # A table with those columns and the studies' ids. null is a manifest itself.
    labeler: # Labels both the generated reports and their references.
      method: builtin # builtin, command or chexbert.
      rules: null # These are as in a source's `observations`.
      command: null
      command_folder: null
      checkpoint: null
      bert_folder: null
  latex: # The table `summary`, for a paper. See docs/score.md.
    metrics: [] # Without any: the primary scores, BLEU-4 and ROUGE-L.
    caption: ""
    label: tab:summary
  claims: {} # Your own, beside the papers' in resources/claims.yaml. See docs/papers.md.
  human_evaluation: # See docs/papers.md.
    systems: [coatt, hrgr-agent] # From 2 to 26 systems or floors.
    studies: 100
    seed: 0
    sheets: [] # Filled-in sheets, one for each rater.
  page:
    max_studies: 600 # In the browser of studies.html.
    film_size: 224 # Pixels.

# Settings that several cohorts share. A cohort takes them, over its defaults, with `extends: NAME`.
cohort_bases:
  cpu: # The papers' systems on a frozen ResNet-18. Chosen on the validation split of IU X-Ray.
    systems:
      [no-arl, arl-fd, arl-ad, full-arl, cnn-rnn, lrcn, adaatt, att2in, coatt, mvh, nlgr-ccr,
       hrgr-generation, hrgr-retrieval, hrg, hrgr-agent, grounded]
    threads: 1
    # Gives 26 templates from iu's training split, near the 28 assumed of Li et al. 100 gives 4.
    templates: {min_reports: 35}
    mlc:
      backbone: &resnet18 {name: resnet18.a1_in1k, frozen: true, grid: 2}
      dropout: 0.8
      training: {learning_rate: 1.0e-4, weight_decay: 1}
    generator:
      backbone: *resnet18
      size: 256
      visual_dropout: 0.5
      word_dropout: 0.3
      drop_repeats: true
      stop_threshold: 0.7
      # Validation CIDEr is noisy, and can peak while every report is still a normal one.
      training: {learning_rate: 1.0e-3, min_epochs: 12, max_epochs: 24, patience: 12}
    discriminators: {max_epochs: 8, patience: 3}
    reinforcement: {max_epochs: 5, patience: 3}
    overrides:
      hrgr-agent: {reinforcement: {optimizer: adam, batch_size: 16, max_epochs: 8}}
    nearest_backbone: *resnet18
    backbone_grid: [*resnet18, {name: resnet50.a1_in1k, frozen: true, grid: 2}]
# Over cohort_defaults.selection, for a manifest: each study with a frontal film and a report is kept.
manifest_selection:
  {views: any, min_sentences: 1, require_labels: false, min_mesh_count: 5, max_normal_share: 1}

# A cohort is one selection and split of a source. It can set anything in cohort_defaults.
cohorts:
  demo:
    source: phantom
    systems: [no-arl, full-arl, grounded]
    templates: {min_reports: 60}
    image_size: 64
    cpu_precision: fp32 # Its backbone is tiny, and its figures should hold on any CPU.
    mlc:
      backbone: &small {name: small, pretrained: false}
      training: {learning_rate: 3.0e-3, max_epochs: 5}
    generator:
      backbone: *small
      size: 64
      max_words: 20
      training: {learning_rate: 6.0e-3, max_epochs: 16, patience: 10}
    discriminators: {max_epochs: 2}
    reinforcement: {optimizer: adam, max_epochs: 1} # One epoch of SGD would change no report.
    grounded: {backbones: [], frontal_backbones: []}
    nearest_backbone: null
    backbone_grid: [*small, {name: test_resnet, pretrained: false}]
