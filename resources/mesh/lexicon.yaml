# Headings and descriptor ids are from Medical Subject Headings (MeSH), courtesy of the U.S. National
# Library of Medicine, which does not endorse this project. The phrases are cxrgen's own, not MeSH
# entry terms. The longest phrase at a place wins, so one that implies several headings is listed
# under each. docs/labeler.md has the layout.
version: MeSH 2026

# Counted whenever named.
anatomy:
  Lung:
    id: D008168
    phrases: >
      lungs?, pulmonary, (upper|middle|lower) lobes?, lingular?, midlungs?, rul, rml, rll, lul, lll
  Heart:
    id: D006321
    phrases: heart, cardiac
  Mediastinum:
    id: D008482
    phrases: mediastin(um|al), cardiomediastin(al|um)
  Thorax:
    id: D013909
    phrases: thorax, chest, hemithora(x|ces), intrathoracic
  Thoracic Wall:
    id: D035441
    phrases: (chest|thoracic) wall
  Pleura:
    id: D010994
    phrases: pleura, pleural surfaces?, fissures?, fissural
  Pleural Cavity:
    id: D035422
    phrases: pleural (spaces?|cavity|cavities), costophrenic, costodiaphragmatic, cp angles?
  Diaphragm:
    id: D003964
    phrases: (hemi)?diaphragm(s|atic)?, (sub|infra)diaphragmatic
  Trachea:
    id: D014132
    phrases: trachea, tracheal, paratracheal, carina
  Bronchi:
    id: D001980
    phrases: bronch(us|i|ial), peribronchial, mainstem, main stem
  Aorta:
    id: D001011
    phrases: aorta, aortic, (thoracic|descending|ascending) aorta, aortic (arch|knob|knuckle)
  Aorta, Thoracic:
    id: D001013
    phrases: (thoracic|descending|ascending) aorta, aortic (arch|knob|knuckle)
  Blood Vessels:
    id: D001808
    phrases: vasculature, vascularity, vessels?, vascular, bronchovascular
  Pulmonary Artery:
    id: D011651
    phrases: pulmonary (arter(y|ies|ial)|trunk|outflow tract)
  Pulmonary Veins:
    id: D011667
    phrases: pulmonary (veins?|venous)
  Coronary Vessels:
    id: D003331
    phrases: coronary
  Heart Atria:
    id: D006325
    phrases: atri(um|a|al), biatrial, cavoatrial
  Heart Ventricles:
    id: D006352
    phrases: ventric(le|les|ular), biventricular
  Aortic Valve:
    id: D001021
    phrases: aortic valves?
  Mitral Valve:
    id: D008943
    phrases: mitral
  Tricuspid Valve:
    id: D014261
    phrases: tricuspid
  Coronary Sinus:
    id: D054326
    phrases: coronary sinus
  Pericardium:
    id: D010496
    phrases: pericardi(um|al), epicardial
  Vena Cava, Superior:
    id: D014683
    phrases: svc, superior vena cava, cavoatrial
  Vena Cava, Inferior:
    id: D014682
    phrases: ivc, inferior vena cava
  Jugular Veins:
    id: D007601
    phrases: jugular, ij, rij, lij
  Subclavian Vein:
    id: D013350
    phrases: subclavian
  Brachiocephalic Veins:
    id: D016121
    phrases: (brachiocephalic|innominate) (veins?|confluence|junction)
  Azygos Vein:
    id: D001401
    phrases: azyg(os|ous)
  Lymph Nodes:
    id: D008198
    phrases: (lymph)? nodes?, nodal
  Bone and Bones:
    id: D001842
    phrases: bones?, bony, osseous, osseus, skelet(al|on)
  Spine:
    id: D013131
    phrases: >
      spine, spinal, vertebr(a|ae|al), endplates?, (thoracic|thoracolumbar|midthoracic|dorsal)
      (spine|vertebr(a|ae|al)), t spine, cervical (spine|vertebr(a|ae|al)), c spine, lumbar
      (spine|vertebr(a|ae|al))
  Thoracic Vertebrae:
    id: D013904
    phrases: (thoracic|thoracolumbar|midthoracic|dorsal) (spine|vertebr(a|ae|al)), t spine
  Cervical Vertebrae:
    id: D002574
    phrases: cervical (spine|vertebr(a|ae|al)), c spine
  Lumbar Vertebrae:
    id: D008159
    phrases: lumbar (spine|vertebr(a|ae|al))
  Ribs:
    id: D012272
    phrases: ribs?
  Sternum:
    id: D013249
    phrases: stern(um|al), retrosternal, manubrium
  Clavicle:
    id: D002968
    phrases: clavic(le|les|ular)
  Scapula:
    id: D012540
    phrases: scapula(e|r)?, glenoid
  Humerus:
    id: D006811
    phrases: humer(us|i|al)
  Shoulder:
    id: D012782
    phrases: shoulders?, glenohumeral
  Acromioclavicular Joint:
    id: D000173
    phrases: acromioclavicular, ac joints?
  Arm:
    id: D001132
    phrases: arms?, upper extremit(y|ies)
  Axilla:
    id: D001365
    phrases: axilla(e|ry)?
  Neck:
    id: D009333
    phrases: neck
  Thyroid Gland:
    id: D013961
    phrases: thyroid
  Breast:
    id: D001940
    phrases: breasts?
  Nipples:
    id: D009558
    phrases: nipples?
  Skin:
    id: D012867
    phrases: skin
  Subcutaneous Tissue:
    id: D040521
    phrases: subcutaneous
  Abdomen:
    id: D000005
    phrases: abdom(en|inal), upper quadrant
  Esophagus:
    id: D004947
    phrases: o?esophag(us|eal)
  Esophagogastric Junction:
    id: D004943
    phrases: (gastro ?esophageal|gastrooesophageal|ge) junction
  Stomach:
    id: D013270
    phrases: stomach, gastric
  Pylorus:
    id: D011708
    phrases: pylor(us|ic), postpyloric
  Duodenum:
    id: D004386
    phrases: duoden(um|al)
  Intestines:
    id: D007422
    phrases: bowel, intestin(e|es|al)
  Colon:
    id: D003106
    phrases: colon, colonic
  Liver:
    id: D008099
    phrases: liver, hepatic
  Spleen:
    id: D013154
    phrases: spleen, splenic

# Operations and imaging technique. Counted whenever named.
procedures:
  Tomography, X-Ray Computed:
    id: D014057
    phrases: ct, cta, computed tomography
  Supine Position:
    id: D016683
    phrases: supine
  Sternotomy:
    id: D056346
    phrases: (post)?sternotomy
  Thoracotomy:
    id: D013908
    phrases: (post)?thoracotomy
  Coronary Artery Bypass:
    id: D001026
    phrases: >
      cabg, (coronary (artery)?)? bypass (graft|grafts|grafting|surgery), coronary (artery)? bypass
  Pneumonectomy:
    id: D011013
    phrases: pneumonectomy, lobectomy, (wedge|lung) resection
  Esophagectomy:
    id: D016629
    phrases: o?esophagectomy, neoesophagus, gastric pull (up|through)
  Cholecystectomy:
    id: D002763
    phrases: cholecystectomy
  Mastectomy:
    id: D008408
    phrases: mastectom(y|ies), lumpectomy
  Spinal Fusion:
    id: D013123
    phrases: (spinal|spine|cervical|lumbar|thoracic|anterior|posterior) fusion, fusion hardware
  Vertebroplasty:
    id: D054854
    phrases: vertebroplast(y|ies), kyphoplast(y|ies)
  Arthroplasty:
    id: D001178
    phrases: (hemi)?arthroplast(y|ies), shoulder (replacement|prosthesis)
  Thoracentesis:
    id: D000069258
    phrases: thora(co)?centesis
  Pleurodesis:
    id: D018700
    phrases: pleurodesis
  Biopsy:
    id: D001706
    phrases: biops(y|ies)
  Bronchoscopy:
    id: D001999
    phrases: bronchoscop(y|ic)
  Radiotherapy:
    id: D011878
    phrases: radiation, radiotherapy, postradiation
  Renal Dialysis:
    id: D006435
    phrases: (hemo|haemo)?dialysis
  Airway Extubation:
    id: D060666
    phrases: extubat(ed|ion)

# Counted unless denied or resolved.
findings:
  Lung Diseases:
    id: D008171
    phrases: >
      (lung|pulmonary|air ?space|alveolar|parenchymal) (diseases?|process), interstitial
      (lung|pulmonary)? disease, ild, copd, obstructive (lung|pulmonary|airways?) disease
  Lung Diseases, Interstitial:
    id: D017563
    phrases: interstitial (lung|pulmonary)? disease, ild, interstitial (changes?|abnormalit(y|ies))
  Pulmonary Disease, Chronic Obstructive:
    id: D029424
    phrases: copd, obstructive (lung|pulmonary|airways?) disease
  Pulmonary Emphysema:
    id: D011656
    phrases: emphysema(tous)?, bull(a|ae|ous), blebs?
  Pulmonary Fibrosis:
    id: D011658
    phrases: fibro(sis|tic), honeycombing
  Cicatrix:
    id: D002921
    phrases: scars?, scarring, scarred
  Bronchiectasis:
    id: D001987
    phrases: bronchiecta(sis|tic)
  Bronchitis:
    id: D001991
    phrases: bronchitis, bronchiolitis
  Pulmonary Atelectasis:
    id: D001261
    phrases: >
      (micro)?atelecta(sis|ses|tic), (lobe|lobar|lung|segmental|lingular) collapse, collapsed
      (left|right)? lung, collapse of the (left|right)? (upper|middle|lower)? (lobe|lung|lingula)
  Pneumonia:
    id: D011014
    phrases: (broncho)?pneumonias?, pna, pneumonitis, aspiration pneumoni(a|tis)
  Pneumonia, Aspiration:
    id: D011015
    phrases: aspiration pneumoni(a|tis)
  Respiratory Aspiration:
    id: D053120
    phrases: aspiration
  Infections:
    id: D007239
    phrases: infect(ion|ions|ious), superinfection
  Inflammation:
    id: D007249
    phrases: inflammat(ion|ory)
  Abscess:
    id: D000038
    phrases: abscess(es)?
  Tuberculosis:
    id: D014376
    phrases: tuberculo(sis|us), tb
  Histoplasmosis:
    id: D006660
    phrases: histoplasmosis
  Sarcoidosis:
    id: D012507
    phrases: sarcoid(osis)?
  Granuloma:
    id: D006099
    phrases: granulom(a|as|ata|atous)
  Respiratory Distress Syndrome:
    id: D012128
    phrases: ards, respiratory distress syndrome
  Pulmonary Edema:
    id: D011654
    phrases: o?edema, kerley
  Edema:
    id: D004487
    phrases: >
      o?edema, o?edematous, (soft tissue|subcutaneous|wall) (o?edema|swelling), (fluid|volume)
      overload
  Hyperemia:
    id: D006940
    phrases: congest(ion|ed), engorge(d|ment), cephalization, vascular redistribution
  Hypertension, Pulmonary:
    id: D006976
    phrases: pulmonary (arterial|artery|venous)? hypertension
  Pulmonary Embolism:
    id: D011655
    phrases: embol(ism|us|i)
  Hemorrhage:
    id: D006470
    phrases: ha?emorrhag(e|ic)
  Hematoma:
    id: D006406
    phrases: ha?ematomas?
  Contusions:
    id: D003288
    phrases: contusions?
  Solitary Pulmonary Nodule:
    id: D003074
    phrases: nodule, nodular (opacity|density), coin lesion
  Multiple Pulmonary Nodules:
    id: D055613
    phrases: (micro)?nodules, nodular (opacities|densities)
  Neoplasms:
    id: D009369
    phrases: >
      mass, masses, neoplas(m|ms|tic), tumou?rs?, malignan(cy|t), cancer, carcinoma,
      (lung|pulmonary|bronchogenic) (mass|masses|cancer|carcinoma|neoplasm|malignancy)
  Lung Neoplasms:
    id: D008175
    phrases: (lung|pulmonary|bronchogenic) (mass|masses|cancer|carcinoma|neoplasm|malignancy)
  Neoplasm Metastasis:
    id: D009362
    phrases: metasta(sis|ses|tic)
  Lymphadenopathy:
    id: D000072281
    phrases: (lymph)?adenopathy, enlarged (hilar|mediastinal)? lymph nodes?
  Pleural Effusion:
    id: D010996
    phrases: >
      effusions?, pleural fluid, hydrothorax, hydropneumothorax, pleural (and|or) pericardial
      effusions?
  Exudates and Transudates:
    id: D005122
    phrases: >
      effusions?, exudates?, transudates?, pericardial effusions?, joint effusions?, pleural
      (and|or) pericardial effusions?
  Pleural Diseases:
    id: D010995
    phrases: >
      (pleural|pleuroparenchymal|fissural) (thickening|plaques?|disease|abnormalit(y|ies)|reaction),
      (apical|biapical) (caps?|capping), fibrothorax
  Empyema, Pleural:
    id: D016724
    phrases: empyemas?
  Hemothorax:
    id: D006491
    phrases: ha?emo(pneumo)?thorax
  Pneumothorax:
    id: D011030
    phrases: pneumothora(x|ces|xes), ptx, pleural air, hydropneumothorax, ha?emopneumothorax
  Hydropneumothorax:
    id: D006872
    phrases: hydropneumothorax
  Mediastinal Emphysema:
    id: D008478
    phrases: pneumomediastinum, mediastinal (air|gas|emphysema)
  Subcutaneous Emphysema:
    id: D013352
    phrases: (subcutaneous|soft tissue|surgical|wall) (emphysema|air|gas)
  Pneumoperitoneum:
    id: D011027
    phrases: >
      pneumoperitoneum, free (intraperitoneal|subdiaphragmatic|abdominal|intra abdominal)? (air|gas)
  Cardiomegaly:
    id: D006332
    phrases: >
      cardiomegaly, cardiac (silhouette)? enlargement, (enlarged|enlargement of the)
      (heart|cardiac), (heart|cardiac) (size|silhouette|shadow|contour)? (is|remains|appears)?
      (again|still)? (mildly|slightly|moderately|markedly|severely|borderline|minimally|mild to
      moderately|mildly to moderately)? enlarged
  Heart Failure:
    id: D006333
    phrases: (heart|cardiac|congestive) failure, chf, cardiac decompensation
  Pericardial Effusion:
    id: D010490
    phrases: pericardial (effusions?|fluid), pleural (and|or) pericardial effusions?
  Atherosclerosis:
    id: D050197
    phrases: (athero|arterio)sclero(sis|tic), atheromatous
  Calcinosis:
    id: D002114
    phrases: >
      calcifi(ed|c|cation|cations), (aortic|vascular|arterial) calcifications?, calcified
      (thoracic)? aorta
  Vascular Calcification:
    id: D061205
    phrases: (aortic|vascular|arterial) calcifications?, calcified (thoracic)? aorta
  Aneurysm:
    id: D000783
    phrases: aneurysm(s|al)?
  Aortic Dissection:
    id: D000784
    phrases: aortic dissection
  Hernia, Hiatal:
    id: D006551
    phrases: (hiatal|hiatus|paraesophageal) hernias?
  Hernia, Diaphragmatic:
    id: D006548
    phrases: (diaphragmatic|bochdalek|morgagni) hernias?
  Diaphragmatic Eventration:
    id: D003965
    phrases: eventrations?
  Goiter:
    id: D006042
    phrases: goit(er|re)
  Fractures, Bone:
    id: D050723
    phrases: fractur(e|es|ed), fx, rib fractures?, fractured ribs?, compression fractures?
  Rib Fractures:
    id: D012253
    phrases: rib fractures?, fractured ribs?
  Fractures, Compression:
    id: D050815
    phrases: compression fractures?, (compression|wedge) deformit(y|ies), wedging
  Joint Dislocations:
    id: D004204
    phrases: dislocat(ed|ion|ions), subluxation
  Osteoarthritis:
    id: D010003
    phrases: degenerative, djd, (osteo)?arthr(itis|itic|opathy), degenerative dis(c|k)
  Intervertebral Disc Degeneration:
    id: D055959
    phrases: degenerative dis(c|k), disc space narrowing
  Spondylosis:
    id: D055009
    phrases: spondylo(sis|tic)
  Osteophyte:
    id: D054850
    phrases: osteophyt(e|es|osis|ic), spurs?, spurring
  Scoliosis:
    id: D012600
    phrases: (dextro|levo|kypho)?scolio(sis|tic), (dextro|levo) ?curvature
  Kyphosis:
    id: D007738
    phrases: kypho(sis|tic), kyphoscolio(sis|tic)
  Bone Diseases, Metabolic:
    id: D001851
    phrases: osteopeni(a|c), demineraliz(ed|ation)
  Osteoporosis:
    id: D010024
    phrases: osteoporo(sis|tic)
  Sclerosis:
    id: D012598
    phrases: sclero(sis|tic)
  Funnel Chest:
    id: D005660
    phrases: pectus (excavatum|deformity)
  Wounds and Injuries:
    id: D014947
    phrases: injur(y|ies), trauma, (post)?traumatic
  Foreign Bodies:
    id: D005547
    phrases: foreign bod(y|ies), bullets?, shrapnel
  Obesity:
    id: D009765
    phrases: obes(e|ity)

# Counted unless denied or removed.
devices:
  Catheters:
    id: D057785
    phrases: >
      catheters?, cath, cannulas?, central (venous)? (lines?|catheters?),
      (ij|jugular|subclavian|dialysis) (lines?|catheters?), cvc, cvl, picc (lines?|catheters?)?,
      swan ganz (catheter)?, pulmonary (artery|arterial) catheter, pigtail (catheters?|drains?)
  Central Venous Catheters:
    id: D062905
    phrases: >
      central (venous)? (lines?|catheters?), (ij|jugular|subclavian|dialysis) (lines?|catheters?),
      cvc, cvl, picc (lines?|catheters?)?
  Catheterization, Peripheral:
    id: D002406
    phrases: picc (lines?|catheters?)?
  Catheterization, Swan-Ganz:
    id: D002407
    phrases: swan ganz (catheter)?, pulmonary (artery|arterial) catheter
  Vascular Access Devices:
    id: D062666
    phrases: >
      port a cath, portacath, mediport, (chest|infusion|venous|sided) port, introducer, sheath
  Intubation, Intratracheal:
    id: D007442
    phrases: (endotracheal|et) tube, endotracheal, ett, intubat(ed|ion)
  Intubation, Gastrointestinal:
    id: D007441
    phrases: >
      nasogastric, orogastric, (ng|og|enteric|gastric|esophageal|nasoenteric) tubes?, ngt, ogt,
      (feeding|dobb?hoff) tubes?, dobb?hoff
  Enteral Nutrition:
    id: D004750
    phrases: (feeding|dobb?hoff) tubes?, dobb?hoff
  Tracheostomy:
    id: D014139
    phrases: tracheostomy, trach
  Chest Tubes:
    id: D015505
    phrases: >
      (chest|thoracostomy|pleural) (tubes?|drains?), pleural catheters?, pigtail
      (catheters?|drains?)?
  Drainage:
    id: D004322
    phrases: drains?, drainage
  Pacemaker, Artificial:
    id: D010138
    phrases: pacemakers?, pacers?, pacing, ppm
  Defibrillators, Implantable:
    id: D017147
    phrases: defibrillators?, icd, aicd
  Heart-Assist Devices:
    id: D006353
    phrases: lvad, assist device, impella
  Intra-Aortic Balloon Pumping:
    id: D007423
    phrases: iabp, balloon pump
  Extracorporeal Membrane Oxygenation:
    id: D015199
    phrases: ecmo
  Heart Valve Prosthesis:
    id: D006350
    phrases: >
      valve (prosthes(is|es)|replacements?), (prosthetic|mechanical|artificial)
      (aortic|mitral|heart|cardiac)? valves?, avr, mvr, tavr
  Stents:
    id: D015607
    phrases: stents?, stenting
  Surgical Instruments:
    id: D013525
    phrases: clips?
  Sutures:
    id: D013537
    phrases: sutures?, staples?
  Bone Wires:
    id: D001864
    phrases: (sternotomy|sternal|cerclage) wires?
  Internal Fixators:
    id: D016268
    phrases: screws?, (spinal|fixation|orthopedic|fusion) (hardware|rods?|plates?)
  Breast Implants:
    id: D018427
    phrases: breast (implants?|prosthes(is|es))

# These hold a phrase from above but mean something else.
ignored: >
  (humeral|femoral|scapular) neck, mass effect, mass like, body mass, non calcified, leads to,
  (thyroid|breast) nodules?, normal (thoracic)? kyphosis, (subclavian|jugular) artery,
  fractured (sternotomy|sternal) wires?, wire fractures?
