# Headings and descriptor ids are from Medical Subject Headings (MeSH), courtesy of the U.S. National
# Library of Medicine, which does not endorse this project. The phrases are cxrgen's own, not MeSH
# entry terms. docs/mesh.md has the layout.
version: MeSH 2026

# Counted whenever named.
anatomy:
  Lung:
    id: D008168
    phrases: lungs?, pulmonary, (upper|middle|lower) lobes?, lingular?, midlung
  Heart:
    id: D006321
    phrases: heart, cardiac
  Mediastinum:
    id: D008482
    phrases: mediastin(um|al), cardiomediastin(al|um)
  Thorax:
    id: D013909
    phrases: thorax, chest, hemithora(x|ces)
  Pleura:
    id: D010994
    phrases: pleura, pleural surfaces?, fissures?
  Pleural Cavity:
    id: D035422
    phrases: pleural (spaces?|cavity|cavities), costophrenic
  Diaphragm:
    id: D003964
    phrases: (hemi)?diaphragm(s|atic)?
  Aorta:
    id: D001011
    phrases: aorta, aortic
  Aorta, Thoracic:
    id: D001013
    phrases: (thoracic|descending) aorta, aortic (arch|knob)
  Spine:
    id: D013131
    phrases: spine, spinal, vertebr(a|ae|al)
  Thoracic Vertebrae:
    id: D013904
    phrases: (thoracic|thoracolumbar|midthoracic) (spine|vertebr(a|ae|al)), t spine
  Bone and Bones:
    id: D001842
    phrases: bones?, bony, osseous, skelet(al|on)
  Ribs:
    id: D012272
    phrases: ribs?
  Trachea:
    id: D014132
    phrases: trachea, tracheal, carina

# Counted unless denied.
findings:
  Cardiomegaly:
    id: D006332
    phrases: cardiomegaly
  Pneumothorax:
    id: D011030
    phrases: pneumothora(x|ces)
  Pleural Effusion:
    id: D010996
    phrases: effusions?
  Pulmonary Atelectasis:
    id: D001261
    phrases: atelecta(sis|tic)
  Pneumonia:
    id: D011014
    phrases: pneumonia
  Pulmonary Edema:
    id: D011654
    phrases: edema
  Granuloma:
    id: D006099
    phrases: granulomas?
  Fractures, Bone:
    id: D050723
    phrases: fractures?
