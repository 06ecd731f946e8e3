# When two statements of a report clash. The labeler finds the mentions, and these lists say how far
# each reaches. docs/labeler.md has the notation, and docs/metrics.md the definition.
# This file lies outside labeler/ so that a change to it relabels nothing.

version: 1

# A denial holds for a stated finding only if the finding has every detail of the denial: "no large
# effusion" leaves room for a small one. Any word beside a mention is a detail, unless it is one of
# these, or one of the labeler's cues, verbs, prepositions, sightings or fillers.
empty: >
  any, there, evidence, signs?, findings?, definite, definitive, discrete, convincing, obvious, gross,
  radiographic, abnormal, pleural, pulmonary, lungs?, lobes?, zones?, parenchymal, side, sided, chest,
  diseases?, process, areas?, regions?, typical, specific, interval, previous

# These stand for any word, so that two of them are not the same detail.
masks: xxxx, ___

# Words for one detail.
details:
  opacity: opacit(y|ies), opacifications?, opacified, densit(y|ies), haziness, shadowing
  airspace: air ?spaces?, alveolar, infiltrat(e|es|ion|ive)
  consolidation: consolidat(ion|ions|ed|ive|ing)
  pneumonia: (broncho)?pneumonias?, pneumonic, pna, infections?, infectious
  atelectasis: atelecta(sis|ses|tic)
  collapse: collapsed?
  scar: scars?, scarring
  interstitial: interstiti(al|um)
  nodule: nodules?, nodular, nodularity
  mass: mass, masses
  lesion: lesions?
  edema: o?edema, o?edematous
  effusion: effusions?, fluid, hydrothorax
  pneumothorax: pneumothora(x|ces|xes), ptx, pleural (air|gas), pleural (air|gas) collections?
  fracture: fractur(e|es|ed), fx, broken
  heart: heart, cardiac, cardiomegaly, cardiopericardial, cardiothoracic ratio
  mediastinum: mediastin(um|al)
  cardiomediastinum: cardio ?mediastin(um|al)
  aorta: aort(a|ic)
  hilum: hil(a|um|ar|us)
  congestion: congest(ion|ed), engorge(d|ment), cephalization
  granuloma: granulom(a|as|ata)
  adenopathy: (lymph)?adenopathy
  hyperinflation: hyper(inflat|expan|aerat)(ed|ion|ded|sion), over(inflated|inflation|expanded)
  large: large, massive, sizable, sizeable, significant, substantial
  focal: focal, localized

# What a stated observation or detail is as well: "no opacity" denies a consolidation, but not the
# reverse.
implies:
  Cardiomegaly: heart
  Edema: edema
  Consolidation: consolidation, airspace, opacity
  Pneumonia: pneumonia
  Atelectasis: atelectasis
  Pneumothorax: pneumothorax
  Pleural Effusion: effusion
  Fracture: fracture
  airspace: opacity
  mass: lesion
  nodule: lesion

# A stated finding has these details, unless its sentence has one of their words.
presumed:
  focal: >
    diffuse(ly)?, widespread, throughout, generalized, scattered, interstitial, bilateral(ly)?, bibasilar,
    streaky, linear, band ?like, atelecta(sis|tic), scars?, scarring
  recent: &old chronic(ally)?, old, remote, healed, healing, stable, unchanged, again, known
  acute:
    - *old
    - >
      persist(s|ent|ing), residual, improv(ed|ing), resolving, trace, tiny, minimal, scars?, scarring,
      atelecta(sis|tic), fractur(e|es|ed)

# On the first item of a denied list, these hold for the others: "no new opacity or effusion".
spreading: new, other, additional, further, large, increasing, worsening, developing, residual, xxxx

# A denial that names a place holds only there. A mention with no place of its own takes its clause's.
places:
  side:
    left: [&both "bilateral(ly)?, both, bibasilar, bibasal, biapical, either", "left, lingular?, retrocardiac"]
    right: [*both, "right, middle lobe"]
  level:
    upper: upper, apex, apices, (bi)?apical, suprahilar
    middle: mid, midlungs?, middle, middle lobe, lingular?, perihilar, central(ly)?
    lower: lower, bases?, (bi)?basilar, (bi)?basal, retrocardiac, infrahilar
  bone:
    rib: ribs?
    spine: spine, spinal, vertebra(e|l)?, compression
    shoulder: shoulders?, humer(us|al), scapular?
    clavicle: clavicles?, clavicular
    sternum: stern(um|al)

# These name a place where the finding is not.
false_places: (compared|relative) (to|with) (the)? (left|right), upper (abdomen|mediastinum)

# A sentence with one of these denies nothing outright.
exceptions: >
  otherwise, remainder, remaining, rest of, elsewhere, except, exception, (apart|aside) from, besides,
  other than, save for, grossly, essentially, relatively, largely, mostly, nearly, almost, fairly,
  (upper|top|high) (limits?|range|end)? (of)? normal, borderline, (accounting|allowing) for

# A sentence with one of these may state what is not a finding of this film's lungs or pleura.
asides: >
  previously (seen|noted|described|visualized|identified|demonstrated), ct, artifacts?, artifactual,
  summation, superimposition, overlapping, soft tissues?, nipples?, breasts?, fat, pectus, external,
  calcified, calcific, granulom(a|as|ata|atous), (within|in) the (anterior|posterior|superior)? mediastinum,
  engorgement (is|are|appears?|looks?)? (normal|within)

# These narrow the mention before them, and start a new one: "no opacity to suggest edema".
introducers: suggest(s|ing|ive)?, indicat(e|es|ing|ive)

# These are left alone, since one can go while another stays.
unjudged: [Support Devices]

# A denial of the first observation also covers those listed, given the details.
covers:
  Lung Opacity: [Consolidation]

# Statements of normality: a subject with a state, or a phrase. `denies` gives, for each observation,
# the details that a stated finding must have to clash.
normal:
  - subjects: lungs?, lung (fields?|zones?|bases?|apex|apices|parenchyma), lobes?
    states: [clear, &normal "normal, unremarkable, within normal limits"]
    denies:
      {Lung Opacity: [], Lung Lesion: [], Consolidation: [], Pneumonia: [], Atelectasis: [], Edema: []}
  - subjects: pleura, pleural spaces?
    states: [clear, *normal]
    denies: {Pleural Effusion: [], Pneumothorax: []}
  # The labeler reads these too, but not past a mask: "heart and pulmonary XXXX look normal".
  - subjects: heart
    states: *normal
    phrases: normal size (and (configuration|contour|shape))? of the (heart|cardiac)
    denies: {Cardiomegaly: [heart]}
  - subjects: cardio ?mediastin(um|al)
    states: *normal
    denies: {Cardiomegaly: [heart], Enlarged Cardiomediastinum: [mediastinum]}
  - subjects: (pulmonary)? (vasculature|vascularity)
    states: *normal
    denies: {Other Abnormality: [congestion]}
  - subjects: bones, bony, osseous, skeletal, skeleton, ribs
    states: [intact, *normal]
    denies: {Fracture: [recent]}
  - phrases: >
      (no|without|negative for) (evidence (of|for))? acute (bony|bone|osseous|skeletal)
      (abnormalit(y|ies)|findings?|injury)
    denies: {Fracture: [acute]}
  - phrases: >
      (no|without|negative for) (evidence (of|for))? (acute|active)
      (cardiopulmonary|cardio pulmonary|intrathoracic) (abnormalit(y|ies)|findings?|process|disease),
      normal chest (x ray|radiographs?|exam|examination)? .,
      lungs and (pleura|pleural spaces) (show|demonstrate|reveal) no (acute|active)
      (abnormalit(y|ies)|findings?|process|disease)
    denies:
      {Lung Opacity: [acute, airspace], Consolidation: [acute], Pneumonia: [acute], Edema: [acute],
       Pleural Effusion: [acute], Pneumothorax: [acute]}
  - phrases: >
      (no|without|negative for) (evidence (of|for))? (acute|active) (pulmonary|lung)
      (abnormalit(y|ies)|findings?|process|disease),
      lungs (show|demonstrate|reveal) no (acute|active) (abnormalit(y|ies)|findings?|process|disease)
    denies: {Lung Opacity: [acute, airspace], Consolidation: [acute], Pneumonia: [acute], Edema: [acute]}

# Other things that a state can describe, so that it is not pinned on a subject above.
other_subjects: >
  heart borders?, pulmonary xxxx, cardiac, mediastin(um|al), hil(a|um|ar), aorta,
  trachea, airways?, diaphragms?, angles?, sulci,
  soft tissues?, abdomen, lung (volumes?|expansion|inflation|markings), volumes?, xxxx lungs?

# These hold a state but do not call the subject normal.
false_states: >
  clear (of|for|from), unremarkable for, normal in (volume|size and volume|inflation|expansion),
  normal (inflation|expansion|aeration)
