# The findings, in the order of a report. `rules` are written as the labeler's are (docs/labeler.md).
# The longest phrase at a place wins. Of the rules for one phrase, those whose `only_near` is met
# win over those that have none. src/cxrgen/labels/findings/lexicon.py explains the other keys.

findings:
  consolidation:
    region: lungs
    gravity: major
    has: &focal [side, zone, size]
    observation: Consolidation
    rules:
      - phrases: >
          consolidat(ion|ions|ive|ing), consolidative (opacit(y|ies)|process|changes?),
          air ?bronchograms?, (pulmonary|lung|alveolar|parenchymal|lobar)? condensations?
      - phrases: consolidated
        unless_near: fractures?
  pneumonia:
    region: lungs
    gravity: major
    has: *focal
    observation: Pneumonia
    rules:
      - phrases: >
          (broncho|pleuro)?pneumonias?, pneumonic (process|patch|focus|infiltrates?|infiltration)?, pna,
          pneumonitis, lrti, covid, aspiration (pneumonia|pneumonitis), (lung|pulmonary) abscess
      - phrases: superinfection, aspiration
        unless_near: &not_pneumonia >
          granulomatous, histoplasmosis, tuberculosis, tuberculous, koch, kochs, sequelae?, urinary,
          wound, skin, bone, needle, old, prior, previous, remote, healed, past, hepatitis, uti, urine, biliary,
          gastrointestinal, genital, elsewhere, extrathoracic, extrapulmonary, site, incision
      - phrases: infections?, infectious, infective
        unless_near: *not_pneumonia
        sites: >
          abdom(en|inal), intraabdominal, pelvi(s|c), peritoneal, bowel, colon, colonic, intestin(e|es|al), gut, gi,
          gastric, stomach, o?esophag(us|eal), liver, hepatic, gallbladder, bile, pancrea(s|tic), splenic, appendix,
          kidneys?, renal, bladder, urinary, urogenital, genitourinary, prostate, uter(us|ine), vaginal, yeast, groin,
          perianal, rectal, ears?, eyes?, orbital, sinus(es)?, nasal, nose, throat, tonsils?, pharyn(x|geal),
          laryn(x|geal), mouth, oral, tooth, teeth, dental, gums?, jaw, face, facial, scalp, head, brain, cns,
          intracranial, meningeal, neck, thyroid, spin(e|al), paraspinal, epidural, vertebra(e|l)?, dis(c|k),
          endplates?, bones?, bony, osseous, joints?, muscles?, shoulders?, humer(us|al), clavicle, stern(um|al),
          sternotomy, arms?, forearm, elbow, wrist, hands?, fingers?, thumb, hips?, thigh, legs?, knees?, calf,
          ankles?, foot, feet, toes?, heel, (toe|finger)?nails?, limbs?, extremit(y|ies), stump, skin,
          (sub)?cutaneous, soft, wall, breasts?, axilla, wounds?, ulcers?, incision(al)?, site, blood, bloodstream,
          systemic, valves?, pericardial, mediastinal, line, catheter, port, pocket, device, pacemaker, hardware,
          grafts?, shunt, implants?, prosthe(sis|tic), hiv, hepatitis, hbv, hcv, hpv, ebv, barr, pylori, diff,
          difficile, transmitted
  opacity:
    region: lungs
    gravity: major
    has: *focal
    observation: Lung Opacity
    rules:
      - phrases: >
          opacifications?, opacified, infiltrat(e|es|ion|ions|ive), haziness, haze, ground ?glass,
          (air ?space|alveolar|parenchymal|acinar) (diseases?|process|abnormalit(y|ies)|pattern|changes?|
          filling|involvement|shadows?), white ?out, (patchy|hazy|fluffy|confluent|inhomogeneous)
          (changes?|shadows?|markings), contusions?, ards, veiling,
          (reduced|decreased|diminished) (transparency|translucency),
          interstitial (and|or|/) (alveolar|air ?space) (opacit(y|ies)|infiltrates?|disease|pattern)
      - phrases: (radio ?)?opacit(y|ies), densit(y|ies), shadowing
        unless_near: >
          bone, bones, bony, osseous, mineral, sclerotic, metal, metallic, calcific, calcified, calcium, breasts?,
          neck, axilla, axillary, abdomen, abdominal, quadrant, pelvis, knee, humerus, humeral, nipple,
          foreign
  atelectasis:
    region: lungs
    gravity: moderate
    has: *focal
    observation: Atelectasis
    rules:
      - phrases: >
          (micro|dys|fibro)?atelecta(sis|ses|tic|sia|sias), atelectesis, atalectasis, atelactasis, atx,
          dystelectas(is|es), atelectatic (opacit(y|ies)|changes?|bands?), volume loss, loss of (lung)? volume
      - phrases: collapse, collapsed
        unless_near: &vertebra >
          vertebral?, vertebrae, body, bodies, endplates?, disc, spine, thoracolumbar, lumbar, midthoracic,
          t(3|4|5|6|7|8|9|10|11|12), l(1|2|3)
  edema:
    region: lungs
    gravity: major
    has: [size]
    observation: Edema
    rules:
      - phrases: >
          (pulmonary|lung|interstitial|alveolar|perihilar) o?edema, kerley, septal lines, bat ?wing,
          fluid (build ?up|accumulation)? (in|within) (the|both) lungs
      - phrases: o?edema, o?edematous
        unless_near: soft, subcutaneous, wall, extremity, extremities, legs?, ankle, laryngeal, marrow, neck
  vascular_congestion:
    region: lungs
    gravity: major
    has: [size]
    rules:
      - phrases: >
          congest(ion|ed), congestive changes?, engorge(d|ment), cephali(s|z)(ation|ed), plethor(a|ic),
          redistribution, upper (lobe|zone) (blood|venous|vascular)? diversion, (fluid|volume) overload,
          overhydration, hypervola?emia, (pulmonary)? venous hypertension, (pulmonary|venous|vascular) stasis,
          (elevated|increased|elevation (of|in)) pulmonary venous pressure, vascular indistinctness
      - subjects: >
          (pulmonary|central|lung|hilar|perihilar)? (vasculature|vascularity|vessels|vascular (markings)?),
          pulmonary (veins|venous), central pulmonary (vasculature|vascularity|vessels|vascular)
        abnormal: prominent, prominence, increased, indistinct, indistinctness, distended, distention, enlarged
  heart_failure:
    region: lungs
    gravity: major
    has: [size]
    rules:
      - phrases: >
          (congestive)? (heart|cardiac|ventricular) (failure|insufficiency), congestive failure, chf, ccf, lvf,
          (cardiac)? decompensation
  interstitial_pattern:
    region: lungs
    gravity: moderate
    has: *focal
    rules:
      - phrases: >
          (interstitial|reticular|reticulo ?nodular|reticulo ?interstitial) (lung|pulmonary)?
          (diseases?|process|abnormalit(y|ies)|pattern|changes?|thickening|opacit(y|ies)|opacification|
          densit(y|ies)|infiltrates?|involvement|shadowing|shadows), reticulations?, ild, septal thickening,
          interstitial (and|or|/) (alveolar|air ?space) (opacit(y|ies)|infiltrates?|disease|pattern),
          (reticular|reticulo ?nodular|irregular interstitial|chronic (appearing)? interstitial) markings
      - subjects: >
          interstitium, interstitial, (interstitial|lung|pulmonary|interstitial lung|broncho ?vascular)? markings,
          broncho ?vascular (pattern)?
        abnormal: >
          increased, increase in, prominent, prominence, coarse, coarsened, coarsening, thickened,
          accentuated, accentuation, exaggerated, reinforced, reinforcement
  fibrosis:
    region: lungs
    gravity: moderate
    has: *focal
    rules:
      - phrases: fibrosis, fibrotic, honeycomb(ing)?, uip, asbestosis
  scarring:
    region: lungs
    gravity: minor
    has: *focal
    rules:
      - phrases: >
          scar, scars, scarring, scarred, cicatri(x|cial), (pleuro ?parenchymal|pleural parenchymal) (scar|scars|scarring),
          fibro(tic|us) (bands?|strands?|streaks?|tracts?|scars?|scarring), fibro ?(calcific|nodular|linear) (lesions?)?,
          parenchymal bands?
  nodule:
    region: lungs
    gravity: major
    has: &measured [side, zone, size, diameter]
    observation: Lung Lesion
    rules:
      - phrases: &nodule >
          (micro|pseudo)?nodules?, nodularity, coin (lesions?|shadows?), spn, miliary,
          (nodular|round|rounded|ovoid) (like|appearing)? (opacit(y|ies)|densit(y|ies)|images?|shadows?|lesions?|focus|foci)
        unless_near: &outside_lung >
          bone, bones, bony, osseous, skeletal, lytic, sclerotic, blastic, destructive, expansile, humerus,
          humeral, vertebral, vertebrae?, scapular?, breasts?, thyroid, neck, skin, cutaneous,
          subcutaneous, axillary, axilla, liver, hepatic, splenic, renal, adrenal, abdomen, abdominal,
          pelvis, pelvic, quadrant, knee, femur, mediastinal, mediastinum, esophageal, markers?, brain
  mass:
    region: lungs
    gravity: critical
    has: *measured
    rules:
      - phrases: >
          (lung|pulmonary|parenchymal|hilar|spiculated) (mass|masses|neoplasms?|tumou?rs?|metastas(is|es)),
          (lung|bronchogenic) (cancer|carcinoma|malignancy), (mass ?like|spiculated) (opacit(y|ies)|densit(y|ies)|lesions?)
      - phrases: &tumour >
          mass, masses, mass lesions?, tumou?rs?, neoplas(m|ms|ia|tic), carcinoma, malignancy, metastas(is|es),
          metastatic (disease)?
        unless_near: *outside_lung
  cavity:
    region: lungs
    gravity: major
    has: *measured
    rules:
      - phrases: cavit(ation|ations|ary|ating|ated) (lesions?)?, walled cavit(y|ies)
      - phrases: cavit(y|ies)
        unless_near: pleural, thoracic, chest, abdominal, peritoneal, glenoid, cardiac, pneumonectomy
  tuberculosis:
    region: lungs
    gravity: major
    has: *focal
    rules:
      - phrases: &tuberculosis tubercul(osis|ous|ar), p?tb, kochs?
  granuloma:
    region: lungs
    gravity: incidental
    has: *measured
    rules:
      - phrases: >
          granulom(a|as|ata|atous), granulomatous (disease|infection|process|calcifications?), histoplasmo(sis|ma),
          ghon, calcified granulom(a|as|ata)
      - phrases: *nodule
        only_near: calcified, calcific, calcium
        unless_near: non, not, partially, partly
      - phrases: *tuberculosis
        only_near: old, healed, prior, previous, remote, sequelae?, inactive
      - phrases: &calcified calcifi(ed|c|cation|cations)
        only_near: lungs?, lobes?, lingula, midlung, parenchymal, apex, base
        unless_near: nodes?, lymph, hilar, pleural, plaques?, aorta, aortic, granulomas?
  low_volumes:
    region: lungs
    gravity: minor
    has: [size]
    rules:
      - phrases: >
          (hypo|under) ?(inflat(ed|ion)|expan(ded|sion)|aerat(ed|ion)|ventilat(ed|ion|ory)), expiratory (film|phase|radiograph),
          (poor|shallow|limited|suboptimal|reduced|low|decreased|incomplete|inadequate|insufficient|poorer)
          (degree of|level of|depth of)? (inspiration|inspiratory|lung expansion), poorly (inflated|expanded|inspired),
          (low|lower|small|diminished|reduced|decreased) (lung|pulmonary)? volumes, low (lung)? volume
      - subjects: &volumes (lung|pulmonary|inspiratory)? volumes, lung volume, inspiration, inspiratory effort
        abnormal: (on the)? low (side)?, lower, decreased, decrease in, diminished, reduced, small, shallow, poor, suboptimal, limited
  crowding:
    region: lungs
    gravity: incidental
    has: [size]
    rules:
      - phrases: (broncho ?vascular|vascular)? crowding, crowded
  hyperinflation:
    region: lungs
    gravity: minor
    has: [size]
    rules:
      - phrases: >
          (hyper|over) ?(inflat(ed|ion)|expan(ded|sion)|aerat(ed|ion)|disten(ded|tion|sion)|insufflat(ed|ion)),
          air trapping, barrel (chest|shaped), (large|high) (lung)? volumes?,
          increased (in the)? (ap|anteroposterior) (diameter|dimension), increased retrosternal (air ?space|clear space|space|lucency)
      - subjects: *volumes
        abnormal: large, high, increased
      - phrases: flat, flatten(ed|ing)
        only_near: &diaphragm (hemi)?diaphragms?, (hemi)?diaphragmatic, domes?, cupolas?
  emphysema:
    region: lungs
    gravity: moderate
    has: [size]
    rules:
      - phrases: >
          emphysema(tous)?, copd, coad, obstructive (lung|pulmonary|airways?) (disease|changes?|physiology),
          bull(a|ae|as|ous), blebs?, hyperlucen(t|cy)
  airway_disease:
    region: lungs
    gravity: moderate
    has: *focal
    rules:
      - phrases: >
          bronchiecta(sis|ses|sia|sias|tic), bronchitis, bronchitic, bronchiolitis, cuffing, tram (lines|tracks?|tracking),
          (peri ?bronchial|bronchial|airway|peribronchovascular) (wall)? thickening, cystic fibrosis,
          (reactive|small) airways? disease, thickened bronchial walls

  pneumothorax:
    region: pleura
    gravity: critical
    has: *focal
    observation: Pneumothorax
    rules:
      - phrases: >
          pneumothora(x|ces|xes|cies), ptx, pleural (air|gas),
          (air|gas) (in|within) the (left|right)? pleural (space|cavity), pneumothorax (a|or)? (collapsed lung|lung collapse)
      - phrases: &air_and_fluid (hydro|ha?emo|pyo) ?pneumothora(x|ces)
  effusion:
    region: pleura
    gravity: major
    has: [side, size]
    observation: Pleural Effusion
    rules:
      - phrases: >
          pleural (effusions?|fluid|collections?|liquid), pleural (and|or) pericardial effusions?,
          (hydro|ha?emo|chylo)thora(x|ces), empyema, subpulmonic fluid,
          fluid (build ?up|accumulation)? around (the|both) (left|right)? lungs?
      - phrases: *air_and_fluid
      - phrases: effusions?
        unless_near: pericardial, pericardium, joint, knee, elbow, shoulder, ankle, hip, suprapatellar
      - phrases: fluid
        only_near: pleural, fissures?, fissural, costophrenic, hemithorax, layering, loculated
  blunted_angle:
    region: pleura
    gravity: moderate
    has: [side, size]
    rules:
      - phrases: blunt(ed|ing), blunts
      - phrases: obliterat(ed|ion), effac(ed|ement), dull(ed|ing), pinch(ed|ing)
        only_near: costophrenic, cp, costodiaphragmatic, sulcus, sulci
  pleural_thickening:
    region: pleura
    gravity: minor
    has: *focal
    observation: Pleural Other
    rules:
      - phrases: >
          (pleural|pleuro ?parenchymal|pleural parenchymal|fissural) (thickening|plaques?|calcifications?|fibrosis|reaction|rind),
          pleural (scar|scarring), fibrothorax, pachypleuritis, (apical|biapical|pleural) (cap|caps|capping|thickening)
      - phrases: thicken(ed|ing)
        only_near: pleurae?, pleural, fissures?

  cardiomegaly:
    region: heart and mediastinum
    gravity: major
    has: [size]
    observation: Cardiomegaly
    rules:
      - phrases: cardiomegal(y|ly|ia), cardiomeglay, megalocardia, increase (in|of) (the)? cardio ?thoracic (index|ratio)
      - subjects: >
          heart, cardiac, cardio, cardio ?pericardial, cardio ?thoracic (ratio|index), ctr, ct ratio,
          (left|right)? (ventricle|ventricular|atrium|atrial), biventricular, biatrial, (multi)? chamber,
          multichamber, lv
        abnormal: >
          enlarged, enlargement, enlarging, large, big, prominent, prominence, dilated, dilation, dilatation,
          increased, increase in, increasing, larger, greater than (normal|expected), widened, raised, bulky,
          above (the)? (upper limits? of)? normal, not normal in size, not of normal size
        borderline: &borderline >
          borderline, borderline (to|or)? (mildly|slightly)? (enlarged|enlargement), generous,
          (upper (limits?|range)? (of)?|top|high)? normal to (mildly|slightly|minimally|borderline) enlarged
        normal: &normal >
          normal, unremarkable, within (the)? (normal|expected) (limits|range), wnl, non ?enlarged,
          (upper|top|high) (limits?|range|end)? (of)? normal, normali(s|z)ed, borderline normal
  pericardial_effusion:
    region: heart and mediastinum
    gravity: major
    has: [size]
    rules:
      - phrases: pericardial (effusions?|fluid), pleural (and|or) pericardial effusions?, tamponade
  wide_mediastinum:
    region: heart and mediastinum
    gravity: major
    has: [size]
    observation: Enlarged Cardiomediastinum
    rules:
      - subjects: >
          (superior|upper)? mediastin(um|al), cardio ?mediastin(al|um), vascular pedicle, paratracheal (stripe|soft tissues?)?
        abnormal: >
          enlarged, enlargement, enlarging, widened, widening, wide, wider, broad(ened|ening)?, prominent,
          prominence, fullness
        borderline: *borderline
        normal: *normal
      - phrases: *tumour
        only_near: mediastinal, mediastinum, paratracheal
      - phrases: goit(er|re), mediastinal ha?ematoma
  hilar_enlargement:
    region: heart and mediastinum
    gravity: major
    has: [side, size]
    rules:
      - phrases: (lymph)?adenopath(y|ies), adenomegal(y|ies)
        unless_near: calcified
      - subjects: >
          (bi|peri)?hilar, hil(a|um|us|i), (mediastinal|hilar|mediastinal (and|or) hilar|hilar (and|or) mediastinal)? (lymph|(lymph)? nodes?)
        abnormal: enlarged, enlargement, prominent, prominence, fullness, full, bulky, widened
  enlarged_pulmonary_arteries:
    region: heart and mediastinum
    gravity: moderate
    has: [size]
    rules:
      - phrases: pulmonary (arterial|artery)? hypertension, pah
      - subjects: pulmonary (arter(y|ies|ial)|trunk|conus|outflow tract)
        abnormal: &dilated enlarged, enlargement, dilated, dilation, dilatation, prominent, prominence, widened
  calcified_nodes:
    region: heart and mediastinum
    gravity: incidental
    has: [side]
    rules:
      - phrases: *calcified
        only_near: nodes?, nodal, lymph, (peri)?hilar, hil(a|um), (lymph)?adenopathy, mediastinal, paratracheal, subcarinal
        unless_near: aorta, aortic, granulomas?
  tortuous_aorta:
    region: heart and mediastinum
    gravity: incidental
    has: [size]
    rules:
      - phrases: tortu(ous|osity), torturous, unfold(ed|ing), uncoil(ed|ing), unwound, unrolled
      - phrases: ecta(sia|tic), elongat(ed|ion)
        only_near: &aorta aorta, aortic, arch, knob, knuckle
  dilated_aorta:
    region: heart and mediastinum
    gravity: moderate
    has: [size]
    rules:
      - phrases: aneurysms?, aneurysmal, aortic dissection
      - subjects: (ascending|descending|thoracic)? (aorta|aortic (arch|knob|knuckle|root)?)
        abnormal: *dilated
  aortic_calcification:
    region: heart and mediastinum
    gravity: incidental
    has: [size]
    rules:
      - phrases: (athero|arterio|aorto)sclero(sis|tic), atheroma(tous|tosis)?, aortic sclerosis
      - phrases: *calcified
        only_near: aorta, aortic, arch, knob, knuckle, vascular, vasculature, atherosclerotic, arterial
  mediastinal_shift:
    region: heart and mediastinum
    gravity: moderate
    has: [side, size]
    rules:
      - phrases: shift(ed|ing)?, deviat(ed|ion), displace(d|ment), pushed, pulled
        only_near: trachea, tracheal, mediastinum, mediastinal, cardiomediastinal, midline
        unless_near: fractures?, wires?, tube, catheter
  hiatal_hernia:
    region: heart and mediastinum
    gravity: minor
    has: [size]
    rules:
      - phrases: hernias?, intrathoracic stomach
  pneumomediastinum:
    region: heart and mediastinum
    gravity: critical
    has: [size]
    rules:
      - phrases: pneumo(mediastinum|pericardium), mediastinal (air|gas|emphysema)

  elevated_diaphragm:
    region: diaphragm and soft tissues
    gravity: minor
    has: [side, size]
    rules:
      - phrases: eventrat(ion|ions|ed)
      - phrases: elevat(ed|ion), raised, high (riding)?, tent(ed|ing)
        only_near: *diaphragm
  free_air:
    region: diaphragm and soft tissues
    gravity: critical
    has: [size]
    rules:
      - phrases: >
          pneumoperitoneum, free (intra ?peritoneal|sub ?diaphragmatic|intra ?abdominal|abdominal|subphrenic)? (air|gas),
          (intra ?peritoneal|sub ?diaphragmatic|subphrenic) (air|gas),
          (air|gas) (under|beneath|below) (the|both)? (right)? (dome of)? (the)? (hemi)?diaphragms?
  subcutaneous_air:
    region: diaphragm and soft tissues
    gravity: moderate
    has: [side, size]
    rules:
      - phrases: (subcutaneous|soft tissue|chest wall|surgical) (air|gas|emphysema)

  fracture:
    region: bones
    gravity: major
    has: [side]
    observation: Fracture
    rules:
      - phrases: &fracture fractur(e|es|ed), fx, fxs, broken
        unless_near: &hardware wires?, leads?, catheter, sutures?, screws?, rods?, stent, sternotomy
  old_fracture:
    region: bones
    gravity: minor
    has: [side]
    rules:
      - phrases: *fracture
        only_near: old, healed, healing, remote, chronic, prior, previous, united, callus, deformit(y|ies), consolidated
        unless_near: acute, compression, vertebral, wires?, sternotomy
      - phrases: deformit(y|ies)
        only_near: ribs?, clavicles?, clavicular, humerus, humeral, posttraumatic, traumatic, healed
      - phrases: (consolidated|united) (rib|costal)? fractures?, (fracture|costal) callus
  vertebral_compression:
    region: bones
    gravity: moderate
    has: [size]
    rules:
      - phrases: >
          (compression|wedge|wedging) (fractures?|deformit(y|ies)), wedging, wedged, vertebroplasty, kyphoplasty,
          vertebra plana
      - phrases: compress(ion|ions|ed), collapse, collapsed, height loss, loss of (vertebral)? (body)? height, deformit(y|ies), wedge
        only_near: *vertebra
        unless_near: disc, disk
      - phrases: *fracture
        only_near: *vertebra
  bone_lesion:
    region: bones
    gravity: major
    has: [side]
    rules:
      - phrases: (osteo)?(lytic|blastic), (bone|bony|osseous|rib) destruction
      - phrases: lesions?, metastas(is|es), metastatic (disease)?, tumou?rs?
        only_near: bone, bones, bony, osseous, skeletal, sclerotic, destructive, expansile, humerus, humeral, vertebral
  degenerative_change:
    region: bones
    gravity: incidental
    has: [size]
    rules:
      - phrases: >
          degenerat(e|ive|ion), endplate changes?, djd, ddd, oa, spondyl(osis|otic|itis|opathy), (osteo|spondylo?)?arthr(itis|itic|opathy|osis),
          (osteo|syndesmo|spondylo)phyt(e|es|osis|ic), spurs?, spurring, dish, skeletal hyperostosis,
          dis(c|k) (space)? (disease|narrowing), osteochondrosis
  scoliosis:
    region: bones
    gravity: incidental
    has: [size]
    rules:
      - phrases: >
          (dextro|levo|kypho|roto|dextroroto|levoroto)?scolio(sis|tic), (dextro|levo) ?(curvature|convex|convexity)
      - phrases: curvature, curve
        unless_near: normal, kyphotic, diaphragms?, catheter
  kyphosis:
    region: bones
    gravity: incidental
    has: [size]
    rules:
      - phrases: (hyper)?kypho(sis|tic), kyphoscolio(sis|tic), gibbus
        unless_near: normal, positioning
  osteopenia:
    region: bones
    gravity: incidental
    has: [size]
    rules:
      - phrases: >
          osteo(penia|paenia|penic|porosis|porotic), deminerali(s|z)(ed|ation),
          (decreased|reduced|low) (bone|bony|osseous) (mineral)? (density|minerali(s|z)ation)

  misplaced_device:
    region: devices
    gravity: critical
    unless_denied: true
    rules:
      - phrases: >
          mal ?position(ed|ing)?, misplace(d|ment), dislodged, mainstem intubation,
          (should|could|must|can|to) be (advanced|withdrawn|retracted|pulled back|repositioned),
          (recommend|suggest|consider|requires?|needs?) (advanc(ing|ement)|withdraw(al|ing)|retract(ing|ion)|repositioning|pulling back)
      - phrases: >
          too (low|high|deep|far), low lying, (in|into|within|enters|entering|down) the (proximal)? (right|left)
          (main ?stem|main (bronchus)?|lower lobe bronchus), (coiled|coils|curled|looped) (in|within) the
          (mid|upper|distal|lower)? (o?esophagus|pharynx|hypopharynx|neck)
        only_near: tubes?, tips?, ett?, ngt?, catheter, line, picc
      - phrases: (in|within) the (mid|upper|distal|lower)? o?esophagus
        only_near: tips?, ports?, terminat(es|ing), end(s|ing)
      - phrases: advancement, retraction, withdrawal, repositioning
        only_near: recommended, advised, suggested
  endotracheal_tube:
    region: devices
    gravity: major
    rules:
      - phrases: (endo|oro|naso) ?tracheal (tubes?|cannula)?, ett, et tube, intubated, intubation, breathing tube, tracheal tube
      - phrases: et
        only_near: tubes, ng, og
      - phrases: tubes?
        only_near: carina
        unless_near: tracheostomy
      - phrases: extubated, extubation
        means: absent
  tracheostomy:
    region: devices
    gravity: moderate
    rules:
      - phrases: (tracheostomy|tracheotomy|trach) (tube|cannula)?, tracheal cannula
  enteric_tube:
    region: devices
    gravity: moderate
    rules:
      - phrases: >
          (naso ?gastric|oro ?gastric|naso ?enteric|oro ?enteric|naso ?jejunal|o?esophagogastric|enteric|ng|og|nj|dobb?hoff?) (tubes?|catheter|probe|drain)?,
          ngt, ogt, (feeding|gastric|o?esophageal|ryles?|ryle s|sump|alimentary) (tubes?|catheter|probe),
          (o?esophageal|gastric) drainage (tube|catheter)
      - phrases: tubes?
        only_near: stomach, gastric, duodenum, pylorus, pyloric, o?esophagus
  central_line:
    region: devices
    gravity: moderate
    has: [side]
    rules:
      - phrases: >
          piccs? (line|catheter)?, pic line, cvc, cvl, swan (ganz)? (catheter)?, port ?a ?cath, medi ?port, infus ?a ?port,
          power ?port, perm ?a? ?cath, vas ?cath, hickman, chemo ?port, introducer, cordis,
          (central|venous|ij|ijv|cvp|jugular|subclavian|dialysis|ha?emodialysis|midline|tunnell?ed|pulmonary arter(y|ial)|pa)
          (lines?|catheters?|sheath), central venous (access|port), (chest|venous|infusion|implanted|subcutaneous) port,
          (chemotherapy|subcutaneous|venous) reservoir
      - phrases: catheters?, cath, port
        unless_near: &not_venous >
          pleural, pigtail, drainage, epidural, shunt, peritoneal, ventriculoperitoneal, abdomen, quadrant, side,
          nephrostomy, biliary, stomach
      - phrases: lines?, tips?, sheath
        only_near: svc, cava, cavoatrial, brachiocephalic, jugular, subclavian, ij
        unless_near: leads?, pacemaker, pacer, pacing, wires?
  chest_tube:
    region: devices
    gravity: moderate
    has: [side]
    rules:
      - phrases: >
          (chest|thoracostomy|pleural|intercostal|thoracic|pigtail|mediastinal|icd) (drainage)? (tubes?|drains?),
          (pleural|pigtail|intercostal|pleurx|thoracostomy) (drainage)? catheters?, pigtail, pleurx, (pleural|chest|thoracic) drainage
  pacemaker:
    region: devices
    gravity: moderate
    has: [side]
    rules:
      - phrases: >
          pace ?makers?, pacers?, pacing, ppm, icd, aicd, crt, defibrillators?, (pulse)? generator,
          cardiac (conduction|rhythm)? device, (dual|single|triple|two|three) (lead|chamber|chambered) (cardiac)? device,
          (atrial|ventricular|sinus|transvenous|epicardial) (leads?|wires?|electrodes?)
      - phrases: leads?, electrodes?
        only_near: atrium, ventricle, sinus
  valve_prosthesis:
    region: devices
    gravity: minor
    unless_denied: true
    rules:
      - phrases: >
          (valve|valvular) (prosthes(is|es)|replacements?|repair|surgery), avr, mvr, tavr, tavi, annuloplasty, corevalve,
          (prosthetic|bioprosthetic|mechanical|artificial|metallic|replaced) (aortic|mitral|tricuspid|heart|cardiac)? valves?,
          (aortic|mitral) prosthesis
  sternotomy:
    region: devices
    gravity: minor
    unless_denied: true
    rules:
      - phrases: >
          sternotomy, sternal (wires?|sutures?|cerclages?|wiring|closure), cabg, bypass (graft|grafts|grafting|surgery),
          coronary (artery)? bypass, revasculari(s|z)ation, (cardiac|heart) surgery, poststernotomy
  surgical_clips:
    region: devices
    gravity: incidental
    rules:
      - phrases: clips?, staples?, (chain|surgical) sutures?, suture (lines?|material|chain)
  surgical_change:
    region: devices
    gravity: minor
    unless_denied: true
    has: [side]
    rules:
      - phrases: >
          (lob|pneumon|mast|segment|o?esophag)ectom(y|ies), thoracotomy, (wedge|lung|rib) resection, gastric pull (up|through)
      - phrases: post ?(surgical|operative) (changes?|appearance)
        unless_near: sternotomy, cabg, bypass, clips, valve, fusion
  bone_hardware:
    region: devices
    gravity: incidental
    rules:
      - phrases: >
          (spinal|spine|cervical|thoracic|lumbar|thoracolumbar|posterior|anterior) (fusion|fixation|stabili(s|z)ation), acdf,
          (fusion|fixation|orthopa?edic|spinal|surgical) (hardware|devices?|plates?|rods?), screws?, (hemi)?arthroplast(y|ies),
          (shoulder|humeral) (head)? (prosthes(is|es)|replacements?), osteosynthesis, orif, (bone|suture) anchors?, harrington
  other_device:
    region: devices
    gravity: minor
    observation: Support Devices
    rules:
      - phrases: >
          stents?, (neuro)?stimulator, loop recorder, lvad, iabp, balloon pump, impella, ecmo, shunt,
          (ivc|cava|caval) filter, (breast)? implants, breast prosthes(is|es), assist device, (epidural|drainage) catheter,
          (support|monitoring) (devices?|apparatus|lines|equipment), lines and tubes, tubes and lines
  foreign_body:
    region: devices
    gravity: minor
    rules:
      - phrases: >
          foreign (bod(y|ies)|objects?), bullets?, shrapnel, pellets?, buckshot, (ballistic|metallic|metal) (fragments?|densit(y|ies))

  # Also what the labeler takes for an abnormality, in a sentence where this file finds nothing.
  other:
    region: other
    gravity: minor
    observation: Other Abnormality
    rules:
      - phrases: (prior|previous|old|remote|healed|past) pneumonias?
      - phrases: air fluid levels?
        unless_near: hernia, stomach, gastric, bowel, cavity, cavitary, retrocardiac

# The credit that one finding earns for another, which two readers might call the same shadow.
related:
  - {credit: 0.8, finding: opacity, to: [consolidation]}
  - {credit: 0.8, finding: pneumonia, to: [consolidation]}
  - {credit: 0.6, finding: opacity, to: [pneumonia, atelectasis, interstitial_pattern]}
  - {credit: 0.4, finding: opacity, to: [scarring, fibrosis, nodule, mass, edema, tuberculosis, cavity]}
  - {credit: 0.4, finding: atelectasis, to: [consolidation, scarring]}
  - {credit: 0.7, finding: edema, to: [vascular_congestion, heart_failure]}
  - {credit: 0.7, finding: vascular_congestion, to: [heart_failure]}
  - {credit: 0.4, finding: interstitial_pattern, to: [edema, vascular_congestion, scarring, airway_disease, crowding]}
  - {credit: 0.7, finding: fibrosis, to: [interstitial_pattern, scarring]}
  - {credit: 0.6, finding: nodule, to: [mass]}
  - {credit: 0.4, finding: nodule, to: [granuloma, cavity]}
  - {credit: 0.4, finding: tuberculosis, to: [cavity, pneumonia, consolidation]}
  - {credit: 0.6, finding: granuloma, to: [calcified_nodes]}
  - {credit: 0.7, finding: low_volumes, to: [crowding]}
  - {credit: 0.7, finding: emphysema, to: [hyperinflation]}
  - {credit: 0.7, finding: effusion, to: [blunted_angle]}
  - {credit: 0.4, finding: pleural_thickening, to: [blunted_angle, scarring]}
  - {credit: 0.4, finding: cardiomegaly, to: [wide_mediastinum, pericardial_effusion]}
  - {credit: 0.4, finding: hilar_enlargement, to: [enlarged_pulmonary_arteries, wide_mediastinum]}
  - {credit: 0.4, finding: dilated_aorta, to: [tortuous_aorta, wide_mediastinum]}
  - {credit: 0.4, finding: fracture, to: [old_fracture, vertebral_compression]}
  - {credit: 0.4, finding: tracheostomy, to: [endotracheal_tube]}
  - {credit: 0.4, finding: sternotomy, to: [surgical_clips, surgical_change]}
  - {credit: 0.4, finding: other_device, to: [endotracheal_tube, enteric_tube, central_line, chest_tube, pacemaker]}

# Other things that a state can describe, so that it is not pinned on the heart.
anatomy: >
  lungs?, lobes?, trachea, thyroid, bones?, bony, osseous, ribs?, spine, soft tissues?, chest, thorax, abdomen,
  stomach, liver, spleen, fat, fat pads?, pleural, angles?, heart borders?, cardiac (border|apex),
  (mediastinal|pericardial|epicardial) fat, (hemi)?diaphragms?

# These describe a subject without saying that it is abnormal.
neutral_states: >
  stable, unchanged, similar, clear, obscured, intact, midline, sharp, smaller, (well|normally) (expanded|aerated|inflated),
  (no|not) larger, (no|without) (significant|substantial|appreciable|further)? (interval)? increase

# These hold a phrase from above but mean something else.
ignored: >
  (infective|infectious) (endocarditis|(entero)?colitis|(gastro)?enteritis|arthritis|hepatitis|mononucleosis|diarrho?ea|
  spondylitis|discitis), upper respiratory (tract)? infections?, considered (to be)? enlarged (when|if),
  nipple (shadows?|densit(y|ies)), body mass, muscle mass, mass effect, side ports?, blunt (trauma|injury),
  engorgement (is|are|appears?)? (within|normal), low normal, (ekg|ecg|monitor|monitoring) (leads?|wires?|electrodes?),
  (left|right) (heart)? cavities, non calcified, soft tissue density, fluid levels?, (costochondral|cartilage|annular|annulus) calcifications?,
  (recommend|suggest|consider) (placement of)? (a)? (chest)? (tube|drain|catheter|intubation)
