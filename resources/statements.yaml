# How `grounded` words each finding of findings/lexicon.yaml. A model folder keeps its own copy.
#
# noun      With its article, if it takes one. A size and a side go between the two.
# plural    The noun of a bilateral finding.
# sentence  Takes the place of "There is NOUN." where there is no size or side to give.
# hedge     Likewise, of "Possible NOUN."
# clashes   Words of a normal sentence that a reader would hold against the finding.

consolidation: {noun: consolidation, clashes: &airspace 'consolidat|air ?space|alveolar|opacit|infiltrat|pneumonia|lungs?\b.*\b(clear|normal|unremarkable)|clear lungs'}
pneumonia: {noun: pneumonia, clashes: *airspace}
opacity: {noun: a lung opacity, plural: lung opacities, clashes: *airspace}
atelectasis: {noun: atelectasis, clashes: &lungs 'lungs?\b.*\b(clear|normal|unremarkable)|(clear|normal) lungs'}
edema: {noun: pulmonary edema, clashes: &wet 'edema|congest|vascula|lungs?\b.*\b(clear|normal|unremarkable)|clear lungs'}
vascular_congestion: {noun: pulmonary vascular congestion, clashes: *wet}
heart_failure: {noun: congestive heart failure, clashes: *wet}
interstitial_pattern: {noun: interstitial prominence, clashes: *lungs}
fibrosis: {noun: pulmonary fibrosis, clashes: *lungs}
scarring: {noun: scarring, clashes: *lungs}
nodule: {noun: a pulmonary nodule, plural: pulmonary nodules, clashes: &lesion 'nodul|\bmass|lesion|opacit|lungs?\b.*\b(clear|normal|unremarkable)|clear lungs'}
mass: {noun: a lung mass, plural: lung masses, clashes: *lesion}
cavity: {noun: a lung cavity, plural: lung cavities, clashes: *lesion}
tuberculosis: {noun: tuberculosis, clashes: *airspace}
granuloma: {noun: a calcified granuloma, plural: calcified granulomas, clashes: 'lungs?\b.*\b(normal|unremarkable)'}
low_volumes:
  noun: hypoinflation
  sentence: There are low lung volumes.
  hedge: Possible low lung volumes.
  clashes: &inflation 'inflat|expan|aerat|volume|lungs?\b.*\b(normal|unremarkable)|normal lungs'
crowding: {noun: bronchovascular crowding, clashes: 'inflat|expan|aerat|volume|vascula'}
hyperinflation: {noun: hyperinflation, sentence: The lungs are hyperexpanded., clashes: *inflation}
emphysema: {noun: emphysema, clashes: *inflation}
airway_disease: {noun: peribronchial thickening, clashes: 'airway|lungs?\b.*\b(normal|unremarkable)'}

pneumothorax: {noun: a pneumothorax, plural: pneumothoraces, clashes: 'pneumothora|pleura(l (space|air)|\b)'}
effusion: {noun: a pleural effusion, plural: pleural effusions, clashes: &fluid 'effusion|pleura(l (space|fluid)|\b)|costophrenic'}
blunted_angle: {noun: costophrenic blunting, clashes: *fluid}
pleural_thickening: {noun: pleural thickening, clashes: 'pleura(l space|\b)'}

cardiomegaly: {noun: cardiomegaly, sentence: The heart is enlarged., clashes: &heart 'heart|cardi(?!opulm)'}
pericardial_effusion: {noun: a pericardial effusion, clashes: *heart}
wide_mediastinum: {noun: mediastinal widening, sentence: The mediastinum is widened., clashes: &mediastinum mediastin}
hilar_enlargement: {noun: hilar enlargement, clashes: 'hil(a|um)|mediastin|adenopath'}
enlarged_pulmonary_arteries: {noun: enlargement of the pulmonary arteries, clashes: 'hil(a|um)|vascula'}
calcified_nodes: {noun: a calcified lymph node, plural: calcified lymph nodes, clashes: 'hil(a|um)'}
tortuous_aorta: {noun: aortic tortuosity, sentence: The aorta is tortuous., hedge: Possible tortuous aorta., clashes: &aorta 'aort|mediastin'}
dilated_aorta: {noun: aortic dilatation, sentence: The aorta is dilated., clashes: *aorta}
aortic_calcification: {noun: aortic atherosclerosis, clashes: aort}
mediastinal_shift: {noun: mediastinal shift, clashes: 'mediastin|trachea|midline'}
hiatal_hernia: {noun: a hiatal hernia, clashes: *mediastinum}
pneumomediastinum: {noun: pneumomediastinum, clashes: *mediastinum}

elevated_diaphragm: {noun: hemidiaphragm elevation, clashes: diaphragm}
free_air: {noun: free intraperitoneal air, clashes: 'abdomen|diaphragm'}
subcutaneous_air: {noun: subcutaneous emphysema, clashes: soft tissue}

fracture: {noun: a fracture, plural: fractures, clashes: &bones '\bbon[ey]|osse|skelet|spine|\bribs?\b|fracture'}
old_fracture:
  noun: an old fracture
  plural: old fractures
  # "No acute bony abnormality" may stand beside what is chronic.
  clashes: &chronic '^(?!.*\bacute\b).*(\bbon[ey]|osse|skelet|spine|\bribs?\b|fracture)'
vertebral_compression: {noun: a vertebral compression deformity, clashes: *bones}
bone_lesion: {noun: a bone lesion, plural: bone lesions, clashes: *bones}
degenerative_change:
  noun: spondylosis
  sentence: There are degenerative changes of the spine.
  hedge: Possible degenerative changes of the spine.
  clashes: *chronic
scoliosis: {noun: scoliosis, clashes: *chronic}
kyphosis: {noun: kyphosis, clashes: *chronic}
osteopenia: {noun: osteopenia, clashes: *chronic}

misplaced_device: {noun: a malpositioned device}
endotracheal_tube: {noun: an endotracheal tube}
tracheostomy: {noun: a tracheostomy tube}
enteric_tube: {noun: an enteric tube}
central_line: {noun: a central venous catheter, plural: central venous catheters}
chest_tube: {noun: a chest tube, plural: chest tubes}
pacemaker: {noun: a pacemaker, plural: pacemakers}
valve_prosthesis: {noun: a prosthetic valve}
sternotomy: {noun: prior sternotomy, sentence: There are sternotomy changes., hedge: Possible sternotomy changes.}
surgical_clips: {noun: a surgical clip, sentence: There are surgical clips.}
surgical_change: {noun: postsurgical change}
bone_hardware: {noun: orthopedic hardware, clashes: *chronic}
other_device: {noun: a support device}
foreign_body: {noun: a foreign body}
