# Published figures, by reader. Counts are from Hou et al. 2021, section IV-A and Table 1.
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
  scores:
    - system: Full-ARL
      source: >-
        Hou et al. 2021, Table 3, on their own selection and split, with `coco` tokens.
        From a second-hand transcription (pdpino/medical-ai).
      metrics: {bleu_4: 0.125, meteor: 0.171, rouge_l: 0.262, cider: 0.366}
