# What the papers state, so that a table can say where a run departs from them.
settings:
  hou: # Hou et al. 2021, sections IV-A and IV-B.
    labels: {observations: command, mesh: mti}
    selection:
      {views: both, min_sentences: 4, require_labels: true, max_normal_share: 0.6, uncertain_is_positive: true}
    split: {train: 7, val: 1, test: 2}
    split_file: null
    vocabulary: {min_count: 3}
    word2vec: {corpus: all}
    image_size: 224
    mlc:
      backbone: {name: vgg16.tv_in1k, pretrained: true, frozen: false}
      dropout: 0
      class_weights: as-printed
      training:
        {optimizer: adam, learning_rate: 5.0e-4, weight_decay: 0, batch_size: 20, min_epochs: 1, max_epochs: 200, patience: 5}
    generator:
      backbone: {name: resnet152.tv_in1k, pretrained: true, frozen: false}
      size: 512
      visual_dropout: 0
      word_dropout: 0
      max_sentences: 10
      max_words: 50
      stop_threshold: 0.5
      drop_repeats: false
      training:
        {optimizer: adam, learning_rate: 5.0e-5, weight_decay: 0, batch_size: 20, min_epochs: 1, max_epochs: 200, patience: 5}
    discriminators: {optimizer: adam, learning_rate: 5.0e-4, max_epochs: 200, patience: 1, mismatched_negatives: false}
    reinforcement: {optimizer: sgd, learning_rate: 5.0e-5, momentum: 0.9, batch_size: 5, max_epochs: 200}
    fluency_weight: 0.5
    scoring: {tokens: coco, labeler: {method: command}}
  hrgr: # Li et al. 2018.
    selection: {min_sentences: 1, require_labels: false, max_normal_share: 1}
    split: {train: 7, val: 2, test: 1}
    split_file: null
    templates: {min_reports: 100}
    generator:
      backbone: {name: densenet121.tv_in1k, pretrained: true, frozen: false}
      size: 512
      visual_dropout: 0
      word_dropout: 0
      max_sentences: 7
      max_words: 15
      stop_threshold: 0.5
      drop_repeats: false
      training: {learning_rate: 5.0e-4, batch_size: 16, min_epochs: 1, max_epochs: 30}
    reinforcement: {optimizer: adam, learning_rate: 5.0e-5, batch_size: 16, max_epochs: 30}

# Those of the settings above, by how their names start, that are our assumptions.
assumed:
  hou: [generator.training.max_epochs, discriminators.max_epochs, reinforcement.max_epochs]
  hrgr: [selection, templates, generator, reinforcement]

# By reader. Counts are from Hou et al. 2021, section IV-A and Table 1.
figures:
  iu:
    counts:
      in the collection: 3955
      selected: 2658
      selected with No Finding: 1243
      words: 889
      MeSH terms: 50
    observations:
      No Finding: 1243
      Lung Opacity: 602
      Cardiomegaly: 514
      Enlarged Cardiomediastinum: 329
      Atelectasis: 243
      Support Devices: 177
      Lung Lesion: 149
      Pleural Effusion: 131
      Fracture: 109
      Edema: 51
      Consolidation: 50
      Pneumonia: 48
      Pneumothorax: 47
      Pleural Other: 42
    mesh:
      Lung: 1638
      Mediastinum: 1036
      Heart: 556
      Thorax: 409
      Lung Diseases: 362
      Pulmonary Atelectasis: 240
      Cardiomegaly: 157
      Pulmonary Edema: 151
      Aorta: 128
      Edema: 121
      Granuloma: 117
      Pneumonia: 115
      Bone and Bones: 110
      Diaphragm: 93
    language:
      - system: Full-ARL
        source: &hou >-
          Hou et al. 2021, Table 3, on their own selection and split, with coco tokens.
          From a second-hand transcription (pdpino/medical-ai).
        metrics: {bleu_4: 0.125, meteor: 0.171, rouge_l: 0.262, cider: 0.366}
      - &hrgr-agent
        system: HRGR-Agent
        source: &li Li et al. 2018, on their own 70/20/10 split. From G. Sutter's slides on the paper.
        metrics: {bleu_1: 0.438, bleu_2: 0.298, bleu_3: 0.208, bleu_4: 0.151, rouge_l: 0.322, cider: 0.343}
      - system: R2Gen
        source: >-
          Chen et al. 2020, on R2Gen's split, with r2gen tokens. Second-hand, from ORGan (ACL 2023).
        metrics: {bleu_1: 0.470, bleu_4: 0.165, meteor: 0.187, rouge_l: 0.371}
      - system: CvT2DistilGPT2
        source: Its README, on R2Gen's split, with r2gen tokens.
        metrics: {bleu_1: 0.473, bleu_4: 0.175, meteor: 0.200, rouge_l: 0.376, cider: 0.694}
    hrgr:
      - system: CNN-RNN
        source: *li
        metrics: {bleu_1: 0.216, bleu_2: 0.124, bleu_3: 0.087, bleu_4: 0.066, rouge_l: 0.306, cider: 0.294}
      - system: LRCN
        source: *li
        metrics: {bleu_1: 0.223, bleu_2: 0.128, bleu_3: 0.089, bleu_4: 0.067, rouge_l: 0.305, cider: 0.284}
      - system: AdaAtt
        source: *li
        metrics: {bleu_1: 0.220, bleu_2: 0.127, bleu_3: 0.089, bleu_4: 0.068, rouge_l: 0.308, cider: 0.295}
      - system: Att2in
        source: *li
        metrics: {bleu_1: 0.224, bleu_2: 0.129, bleu_3: 0.089, bleu_4: 0.068, rouge_l: 0.308, cider: 0.297}
      - system: CoAtt
        source: *li
        metrics: {bleu_1: 0.455, bleu_2: 0.288, bleu_3: 0.205, bleu_4: 0.154, rouge_l: 0.369, cider: 0.277}
      - *hrgr-agent
    abnormalities:
      - {system: CNN-RNN, source: *li, metrics: {precision: 0.0, afp: 0.0}}
      - {system: CoAtt, source: *li, metrics: {precision: 0.0501, afp: 0.019, hit: 0.28}}
      - {system: HRGR-Agent, source: *li, metrics: {precision: 0.1214, afp: 0.043, hit: 0.48}}
  mimic:
    settings: # Where they differ from those above.
      hou:
        labels: {observations: official}
        selection: {sample: 19364}
        vocabulary: {min_count: 5}
    notes:
      - Hou et al. do not say which of MIMIC-CXR's studies they used. These are not the same ones.
    counts:
      selected: 19364
      selected with No Finding: 9736
      words: 2104
      MeSH terms: 120
    observations:
      No Finding: 9736
      Lung Opacity: 3440
      Atelectasis: 3011
      Pleural Effusion: 2969
      Pneumonia: 2897
      Cardiomegaly: 2320
      Edema: 2027
      Support Devices: 1571
      Consolidation: 675
      Lung Lesion: 647
      Pneumothorax: 470
      Enlarged Cardiomediastinum: 468
      Fracture: 462
      Pleural Other: 290
    mesh:
      Lung: 11275
      Mediastinum: 6985
      Exudates and Transudates: 6362
      Thorax: 5795
      Pulmonary Atelectasis: 4120
      Pulmonary Edema: 3591
      Lung Diseases: 2829
      Pneumonia: 2632
      Edema: 1886
      Diaphragm: 1615
      Cardiomegaly: 1567
      Heart: 1477
      Pleura: 1259
      Aorta: 1253
    language:
      - system: Full-ARL
        source: *hou
        metrics: {bleu_4: 0.148, meteor: 0.253, rouge_l: 0.329, cider: 0.402}
    by_observation:
      - system: MvH-AttL-MC
        source: &table4 Hou et al. 2021, Table 4, on their own selection and split, by the CheXpert labeler.
        macro: {precision: 0.156, recall: 0.106, F1: 0.109}
        micro: {precision: 0.519, recall: 0.346, F1: 0.415}
      - system: NLGR-CCR
        source: *table4
        macro: {precision: 0.205, recall: 0.130, F1: 0.146}
        micro: {precision: 0.583, recall: 0.369, F1: 0.452}
      - system: Full-ARL
        source: *table4
        macro: {precision: 0.218, recall: 0.135, F1: 0.156}
        micro: {precision: 0.563, recall: 0.345, F1: 0.428}
