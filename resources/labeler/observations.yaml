# What names each observation. The longest phrase at a place wins, across this whole file, so
# "pericardial effusion" hides "effusion". docs/labeler.md has the notation.

observations:
  Enlarged Cardiomediastinum:
    - subjects: >
        (left|right)? (superior|upper)? mediastin(um|al), cardiomediastin(al|um), cardio mediastinal,
        vascular pedicle
      abnormal: >
        enlarged, enlargement, enlarging, widened, widening, wide, wider, broad(ened|ening)?, prominent,
        prominence, fullness
      borderline: &borderline >
        borderline, borderline (to|or)? (mildly|slightly)? (enlarged|enlargement), generous,
        (upper (limits?|range)? (of)?|top|high)? normal to (mildly|slightly|minimally|borderline) enlarged
      normal: &normal >
        normal, unremarkable, within (the)? (normal|expected) (limits|range), wnl, nonenlarged, non enlarged,
        (upper|top|high) (limits?|range|end)? (of)? normal, normalized, not widened, borderline normal

  Cardiomegaly:
    - phrases: cardiomegaly, cardiomegally, cardiomeglay, megalocardia, cor bovinum
    - subjects: >
        heart, cardiac, cardio, cardiopericardial, cardio pericardial, cardiothoracic ratio, ctr,
        (left|right)? (ventricle|ventricular|atrium|atrial), biventricular, biatrial, (multi)? chamber,
        multichamber, lv
      abnormal: >
        enlarged, enlargement, enlarging, large, big, prominent, prominence, dilated, dilation,
        dilatation, increased, increase in, increasing, larger, greater than (normal|expected),
        above (the)? (upper limits? of)? normal, not normal in size
      borderline: *borderline
      normal: *normal
    - phrases: &heart_failure >
        (congestive)? (heart|cardiac) failure, congestive failure, chf, cardiac decompensation
      means: uncertain

  Lung Lesion:
    - phrases: >
        (lung|pulmonary|parenchymal|cavitary|cavitating|spiculated|coin|lobe)
        (nodules?|mass|masses|lesions?|neoplasms?|tumou?rs?|metastas(is|es)),
        (lung|bronchogenic) (cancer|carcinoma|malignancy), micronodules?
    - phrases: >
        nodules?, nodularity, mass, masses, lesions?, tumou?rs?, neoplasms?, neoplastic, carcinoma,
        malignancy, metastas(is|es), metastatic disease, cavitation
      unless_near: &outside_lung >
        bone, bones, bony, osseous, skeletal, lytic, sclerotic, blastic, destructive, expansile, humerus,
        humeral, vertebral, vertebrae?, scapular?, breasts?, thyroid, neck, skin, cutaneous,
        subcutaneous, axillary, axilla, liver, hepatic, splenic, renal, adrenal, abdomen, abdominal,
        pelvis, pelvic, quadrant, knee, femur, mediastinal, mediastinum, esophageal
    - phrases: &nodular_opacity >
        (nodular|masslike|mass like|spiculated) (opacit(y|ies)|densit(y|ies))

  Lung Opacity:
    - phrases: >
        opacification, opacifications, opacified, infiltrat(e|es|ion|ive), haziness, ground glass,
        groundglass, (air ?space|alveolar|interstitial|parenchymal|interstitial lung|
        interstitial pulmonary) (diseases?|process|abnormalit(y|ies)|pattern|changes?|thickening|filling),
        reticulations?, (reticular|reticulonodular) (pattern|markings|changes), air bronchograms?,
        white ?out, scar, scars, scarring, (patchy|streaky|linear|hazy) (changes|shadowing|markings)
    - phrases: opacit(y|ies), densit(y|ies), shadowing
      unless_near: >
        bone, bones, bony, osseous, mineral, sclerotic, metal, metallic, calcific, calcified, breasts?,
        neck, axilla, axillary, abdomen, abdominal, quadrant, pelvis, knee, humerus, humeral
    - phrases: *nodular_opacity
    - subjects: interstitium, interstitial, (interstitial|lung|pulmonary|interstitial lung) markings
      abnormal: increased, increase in, prominent, prominence, coarse, coarsened, coarsening, thickened

  Edema:
    - phrases: >
        (pulmonary|lung|interstitial|alveolar|perihilar) o?edema, kerley (a|b)?
    - phrases: o?edema, o?edematous
      unless_near: soft, subcutaneous, wall, extremity, extremities, legs?, ankle, laryngeal, marrow, neck
    - phrases: *heart_failure

  Consolidation:
    - phrases: consolidat(ion|ions|ed|ive|ing)

  Pneumonia:
    - phrases: >
        (broncho)?pneumonias?, pneumonic, pna, pneumonitis,
        infectious (process|processes|etiology|etiologies|disease|cause)?
    - phrases: infections?, superinfection
      unless_near: granulomatous, histoplasmosis, tuberculosis, sequelae?, urinary, wound, skin, bone

  Atelectasis:
    - phrases: (micro)?atelecta(sis|ses|tic), atelectasia, atelectesis, atalectasis, atelactasis, atx
    - phrases: collapse, collapsed
      unless_near: vertebral?, vertebrae, body, bodies, endplate, disc, humeral, stomach, bowel, trachea

  Pneumothorax:
    - phrases: >
        (hydro|hemo|haemo|pyo)?pneumothora(x|ces|xes), pneumothoracies, ptx, pleural (air|gas),
        (air|gas) (in|within) the (left|right)? pleural (space|cavity)

  Pleural Effusion:
    - phrases: >
        pleural (effusions?|fluid|collections?), pleural (and|or) pericardial effusions?,
        (hydro|hemo|haemo|chylo)thora(x|ces), (hydro|hemo|haemo)pneumothora(x|ces), empyema,
        fluid (in|within) the (left|right)? pleural, subpulmonic fluid
    - phrases: effusions?
      unless_near: pericardial, pericardium, joint, knee, elbow, shoulder, ankle, hip, suprapatellar

  Pleural Other:
    - phrases: >
        (pleural|pleuroparenchymal|pleural parenchymal|fissural) (thickening|scar|scars|scarring|plaques?|
        calcifications?|fibrosis|mass|masses|nodularity|reaction|rind), fibrothorax, mesothelioma,
        (apical|biapical|pleural) (cap|caps|capping|thickening), pleurodesis
    - phrases: thickening
      only_near: pleural
    - subjects: pleura, pleural surfaces?, fissures?
      abnormal: thickened, thickening

  Fracture:
    - phrases: (rib|clavicle|clavicular|compression|vertebral|sternal|humeral) fractures?
    - phrases: fractur(e|es|ed), fx, fxs, broken
      unless_near: wires?, leads?, catheter, sutures?, hardware, screws?, rods?, stent, sternotomy

  Support Devices:
    - phrases: >
        tubes?, tubing, catheters?, cath, cannulas?, drains?, pigtail, picc, piccs, pic line, cvc, cvl, ett,
        ngt, ogt, dobb?hoff, tracheostomy, trach, intubated, intubation, swan ganz, swan, sheath, introducer,
        (central|venous|arterial|ij|jugular|subclavian|dialysis|picc|midline|support|femoral|iv|hickman) lines?,
        lines and tubes, port, portacath, port a cath, mediport, infusaport, permcath, pacemakers?,
        pacers?, pacing, ppm, icd, aicd, defibrillator, (pulse)? generator, electrodes?, stents?,
        (atrial|ventricular|pacemaker|pacer|pacing|icd|sinus|transvenous|epicardial) (leads?|wires?),
        (neuro)?stimulator, loop recorder, lvad, iabp, balloon pump, impella, ecmo, devices?, shunt,
        (support|monitoring) (apparatus|hardware|equipment), valve (prosthesis|replacement),
        (prosthetic|mechanical|artificial) (aortic|mitral|heart|cardiac)? valves?, (ivc|cava|caval) filter
    - phrases: lines?, leads?, wires?
      only_near: tips?, svc, cava, cavoatrial, atrium, ventricle, terminat(e|es|ing), ends, inserted
    - phrases: extubated, extubation
      means: absent

  # Not an observation. A positive or uncertain mention only blocks No Finding.
  Other Abnormality:
    - phrases: >
        degenerative, degeneration, djd, spondyl(osis|itis|olisthesis|otic), (osteo)?arthr(itis|itic|opathy),
        (osteo|syndesmo)phyt(e|es|osis|ic), spurs?, spurring, (dextro|levo|kypho)?scolio(sis|tic),
        (dextro|levo)?curvature, kypho(sis|tic), osteo(penia|penic|porosis|porotic), demineraliz(ed|ation),
        deformit(y|ies), wedging, pectus, dislocations?, subluxation, sclero(sis|tic), lytic,
        calcifi(ed|c|cation|cations), granulom(a|as|ata|atous), granulomatous (disease|infection|process),
        histoplasmosis, tuberculosis, tb, sarcoid(osis)?, emphysema(tous)?, copd,
        (chronic|obstructive) (lung|pulmonary|airways?) (disease|changes), bull(a|ae|ous), blebs?,
        hyper(inflat|expan|aerat)(ed|ion|ded|sion), over(inflated|inflation|expanded), hyperlucen(t|cy),
        air trapping, flatten(ed|ing), fibro(sis|tic), honeycombing, bronchiecta(sis|tic), bronchitis,
        bronchiolitis, cuffing, bronchial wall thickening, aspiration, ards, abscess,
        contusions?, ha?emorrhage, ha?ematoma, volume loss, blunt(ed|ing), hernias?, eventration,
        tortu(ous|osity), ecta(sia|tic), unfold(ed|ing), aneurysms?, aneurysmal, dissection,
        atherosclero(sis|tic), (lymph)?adenopathy, goit(er|re), pericardial (effusions?|fluid),
        pneumo(mediastinum|peritoneum|pericardium), free (intraperitoneal|subdiaphragmatic)? (air|gas),
        subcutaneous (air|gas), congest(ion|ed), engorge(d|ment), cephalization, redistribution,
        pulmonary (arterial|artery|venous)? hypertension, (mediastinal|tracheal) (shift|deviation),
        dextrocardia, foreign bod(y|ies), cancer, lymphoma, mass effect, (fluid|volume) overload,
        fluid (in|within|along) the (left|right)? (minor|major|horizontal|oblique)? fissures?,
        (peribronchial|septal) thickening, hyperdisten(tion|sion|ded), old empyema,
        calcified (pulmonary|lung)? (nodules?|nodular (opacit(y|ies)|densit(y|ies))),
        (prior|previous|old|remote|healed|past) (infection|infections|pneumonias?|infectious)
    - subjects: (hemi)?diaphragms?, (hemi)?diaphragmatic
      abnormal: elevated, elevation, raised
    - subjects: >
        aorta, aortic, hil(a|um|ar|us), (pulmonary)? (arter(y|ies)|vasculature|vascularity|vessels|vascular),
        (mediastinal|hilar|mediastinal (and|or) hilar|hilar (and|or) mediastinal)? (lymph|(lymph)? nodes?)
      abnormal: enlarged, enlargement, dilated, dilation, dilatation, prominent, prominence, fullness

# Other things that a state can describe, so that it is not pinned on the heart.
anatomy: >
  lungs?, lobes?, volumes?, trachea, thyroid, bones?, bony, osseous, ribs?, spine, soft tissues?, chest,
  thorax, abdomen, stomach, liver, spleen, fat, fat pads?, markings, pleural, angles?, heart borders?,
  cardiac (border|apex), mediastinal fat

# These describe a subject without saying whether it is normal.
neutral_states: >
  stable, unchanged, similar, clear, obscured, intact, midline, decreased, small, smaller,
  (no|not) larger, (no|without) (significant|substantial|appreciable|further)? (interval)? increase

# These hold a phrase from above but mean something else.
ignored: >
  nipple (shadows?|densit(y|ies)), body mass, muscle mass, side port, side ports, (x ray|radiographic) tube,
  vascular engorgement (is|are|appears?) (within|normal), normal curvature, normal kyphosis, (sternotomy|sternal) wires?,
  (recommend|suggest|consider) (placement of)? (a)? (chest)? (tube|drain|catheter|intubation)
