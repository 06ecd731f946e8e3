# What names each observation. The longest phrase at a place wins, across this whole file, so
# "pericardial effusion" hides "effusion". docs/labeler.md has the notation.

observations:
  Enlarged Cardiomediastinum:
    - subjects: >
        (left|right)? (superior|upper|anterior|middle)? mediastin(um|al), cardiomediastin(al|um), cardio mediastinal,
        vascular pedicle
      abnormal: >
        enlarged, enlargement, enlarging, widened, widening, wide, wider, broad(ened|ening)?, prominent,
        prominence, fullness, widen(s)?, increased, increase (in|of), expanded, bulky, bulging
      borderline: &borderline >
        borderline, borderline (to|or)? (mildly|slightly)? (enlarged|enlargement), generous,
        borderline (increased|large|high), on the (higher|larger|bigger|large) side,
        (upper (limits?|range)? (of)?|top|high)? normal to (mildly|slightly|minimally|borderline) enlarged
      normal: &normal >
        normal, unremarkable, within (the)? (normal|expected) (limits|range), wnl, nonenlarged, non enlarged,
        (upper|top|high) (limits?|range|end)? (of)? normal, normalized, not widened, borderline
        normal, nad, preserved, conserved, maintained, average, within (the)? limits, within
        normality, (without|with no) (significant|relevant)? (alterations?|abnormalit(y|ies)),
        satisfactory, limits? of (the)? normality, (less|smaller) than half, adequate,
        typical, healthy, fine, appropriate, (upper|high) limits? of (the)? (normality|normal
        range), (at|in|on) the
        (upper|high) limits?, acceptable

  Cardiomegaly:
    - phrases: >
        cardiomegaly, cardiomegally, cardiomeglay, megalocardia, cor bovinum, cardiomegalies,
        cardiomagaly, cardiomegali, cardiomegalic, cardimegaly
    - subjects: >
        heart, cardia, cardiac, cardio, cardiopericardial, cardio pericardial, cardio ?thoracic (ratio|index), ctr, cti,
        (ct|c/t) ratio,
        (left|right)? (ventricle|ventricular|atrium|atrial), biventricular, biatrial, (multi)? chamber,
        multichamber, lv
      abnormal: >
        enlarged, enlargement, enlarging, large, big, prominent, prominence, dilated, dilation,
        dilatation, increased, increase in, increasing, larger, greater than (normal|expected),
        above (the)? (upper limits? of)? normal, not normal in size, not of normal size, increase of, augmented, (takes
        up|occupies|spans) (more than|over) half, bigger,
        raised,
        elevated, bulky, huge, massive, widened, widening, growth, hypertroph(y|ied), exceeds?
        (the)? (normal|half), (more|greater) than half
      borderline: *borderline
      normal: *normal
    - phrases: &heart_failure >
        (congestive)? (heart|cardiac) failure, congestive failure, chf, cardiac decompensation, ccf,
        lvf, (left)? ventricular failure, cardiac insufficiency, heart insufficiency
      means: uncertain

  Lung Lesion:
    - phrases: >
        (lung|pulmonary|parenchymal|cavitary|cavitating|spiculated|coin|lobe)
        (nodules?|mass|masses|lesions?|neoplasms?|tumou?rs?|metastas(is|es)),
        (lung|bronchogenic) (cancer|carcinoma|malignancy), micronodules?, micronodular,
        micronodularity, nodulations?, cannon ?balls?, pancoast, spn, lymphangitic carcinomatosis,
        miliary
    - phrases: >
        nodules?, nodularity, mass, masses, tumou?rs?, neoplasms?, neoplastic, carcinoma,
        malignancy, cavitation, neoplasi(a|as), neoformations?,
        neoformative, neoproliferative, tumou?ral, (adeno)carcinoma,  cavitary, cavitated,
        fibrocavitary,
        cavitatory, cavitating, (pseudo)nodules?,
        hamartoma, tuberculoma, (pseudo)?nodular
        (images?|formations?|lesions?|focus|foci|pattern|structures?|shadows?|areas?),
        (of|with) (a)? (pseudo)?nodular (morphology|appearance|aspect|shape), (round|rounded|oval) images?,
        (pulmonary|lung|malignant|cancerous) growths?
      unless_near: &outside_lung >
        bone, bones, bony, osseous, skeletal, lytic, sclerotic, blastic, destructive, expansile, humerus,
        humeral, vertebral, vertebrae?, scapular?, breasts?, thyroid, neck, skin, cutaneous,
        subcutaneous, axillary, axilla, liver, hepatic, splenic, renal, adrenal, abdomen, abdominal,
        pelvis, pelvic, quadrant, knee, femur, mediastinal, mediastinum, esophageal, oesophageal,
        extrapleural,
        gastric, stomach, colon, colonic, bowel, kidney, pancrea(s|tic), prostate, prostatic, brain,
        cerebral, spine, spinal, clavicle, clavicular, sternum, glenoid, shoulder,
        osteo(lytic|blastic|sclerotic), chondroid, lucent, punched, mammary, nipple,
        supraclavicular, cervical, pericardial, ovarian, rectal, bladder, spleen, laryngeal,
        traumatic, costal
    - phrases: >
        lesions?, metastas(is|es), mets, secondaries, metastatic (disease|deposits?|involvement|spread)
      unless_near: [*outside_lung, "ribs?, skull"]
    - phrases: cavit(y|ies)
      only_near: walled, lobes?, zones?, apex, apical, lung, fungal, fibrosis
      unless_near: pleural, thoracic, chest, abdominal
    - phrases: &nodular_opacity >
        (nodular|pseudonodular|masslike|mass like|spiculated|nodule like|nodular (appearing|looking))
        (opacit(y|ies)|densit(y|ies)|infiltrates?|shadowing|increase (in|of) density)

  Lung Opacity:
    - phrases: >
        opacification, opacifications, opacified, infiltrat(e|es|ion|ive), haziness, ground glass,
        groundglass, (air ?space|alveolar|interstitial|parenchymal|interstitial lung|
        interstitial pulmonary) (diseases?|process|abnormalit(y|ies)|pattern|changes?|thickening|filling),
        reticulations?, (reticular|reticulonodular) (pattern|markings|changes), air bronchograms?,
        white ?out, scar, scars, scarring, (patchy|streaky|linear|hazy)
        (changes|shadowing|markings), infiltrations, infiltrated, opacif(ies|ying), (radio
        ?opaque|opaque|dense|round|rounded|lung|pulmonary|abnormal|apical|basal|homogene?ous|linear|band|hazy)
        shadows?, white
        (areas?|patch|patches), (areas?|patch|patches) of (whiteness|cloudiness), haze,
        veiling, mottling, reticulonodular, reticulo nodular, tree in bud, crazy paving, (air
        ?space|alveolar|interstitial|alveolo ?interstitial|reticular|reticulo ?nodular|reticulo
        ?interstitial|acinar|parenchymal) (lung|pulmonary|fibrotic)?
        (involvement|affectation|affection|pathology|compromise|alterations?|occupation|patterns?|shadows?|shadowing|infiltrates?|opacit(y|ies)),
        (patchy|fluffy|streaky|cottony|cotton wool|confluent|inhomogeneous|non ?homogeneous|ill
        defined) (shadows?|areas?|involvement), (fibrous|fibrotic|reticular|cicatricial|parenchymal|fibro
        ?cicatricial|linear) (tracts?|bands?|strands?|stranding|streaks?), fibro ?cicatricial, (loss
        of|decreased|reduced) (lung|pulmonary)? (transparency|translucency), hyperdensit(y|ies),
        radio ?opacit(y|ies), opaque (left|right)? hemithorax, increased (attenuation|whiteness)
    - phrases: opacit(y|ies), densit(y|ies), shadowing
      unless_near: >
        bone, bones, bony, osseous, mineral, sclerotic, metal, metallic, calcium, calcific, calcified, breasts?,
        neck, axilla, axillary, abdomen, abdominal, quadrant, pelvis, knee, humerus, humeral
    - phrases: hazy, opaque (areas?|regions?|spots?)?, cloudy, whiter, cloudiness
      only_near: lobes?, zones?, fields?, hemithorax, lungs?
    - phrases: >
        shadows?, white, whiter, whiteness, whitened, whitening, blush, whitish, hazy, hazier, cloudy, clouded, clouding, milky, foggy, misty, opaque,
        murky, (dense|bright|fuzzy|gr(a|e)y|opaque) (areas?|regions?|spots?), denser, brighter, radio ?dens(e|ity|ities),
        (not|non|poorly) aerated, unaerated, (linear|horizontal|dense) bands?, streaks?, streaking, patch(es)?, blotch(es|y)?, smudges?, veil(ed)?, airless,
        (loss of|lost (its|their)|reduced|decreased) (normal|usual)? (aeration|lucency|radiolucency|transparency),
        less (lucent|radiolucent|transparent|aerated)
      places: >
        (left|right|both|either) (lateral|medial|anterior|posterior|peripheral|central|apical|basal)?
        (upper|mid|middle|lower)? (lungs?|bases?|zones?|lobes?|apex|apices|hemithorax|midlung), lung (bases?|apex|apices),
        (in|within|over|across|throughout|at) (the)? (upper|mid|middle|lower)? (lungs?|bases|zones?|lobes?|lingula),
        (lungs|lung fields|bases|lobes?|zones?) (is|are|appears?|looks?|shows?), behind the heart,
        above the (left|right)? (hemi)?diaphragm, retrocardiac, perihilar
      unless_near: >
        heart, cardiac, cardiomediastinal, mediastinal, mediastinum, hilar, hila, hilum, aortic, aorta, vascular,
        vessels?, bronchovascular, breasts?, nipples?, ribs?, bones?, bony, scapular?, clavicles?, companion, tissues?,
        skin, diaphragms?, diaphragmatic, gastric, gas, thymic, summation, composite, domes?, structures?, silhouette, pneumonia, pneumonitis, calcified, granulomas?,
        nodules?, clips?, metallic, tube, lines?, hair, artifacts?, artefacts?, consolidation, atelectasis, scarring
    - phrases: filled, filling, flooded, flooding, occupied, full of
      places: (alveolar|air) ?(spaces?|sacs?), alveoli
    - phrases: *nodular_opacity
    - subjects: >
        interstitium, interstitial, (interstitial|lung|pulmonary|interstitial lung) (markings|network)
      abnormal: >
        increased, increase in, prominent, prominence, coarse, coarsened, coarsening, thickened,
        accentuated, reinforce(d|ment)

  Edema:
    - phrases: >
        (pulmonary|lung|interstitial|alveolar|perihilar) o?edema, kerley (a|b)?, (bat|bats|bat s)
        wings?, batwing, wet lungs?, fluid (accumulation|build ?up)? (in|within) the lungs?
    - phrases: &fluid fluid, liquid, water
      places: (in|into|within|inside|throughout|fills|filling) (the|both) (lungs|lung tissue|interstitium|air sacs)
      unless_near: levels?, pleural
    - phrases: o?edema, o?edematous
      unless_near: soft, subcutaneous, wall, extremity, extremities, legs?, ankle, laryngeal, marrow, neck
    - phrases: *heart_failure
    - phrases: failure
      means: uncertain
      only_near: signs?, evidence, features, keeping, overt, frank, florid, mild, early
      unless_near: hardware, fixation, leads?, implant, device, treatment

  Consolidation:
    - phrases: >
        consolidat(ion|ions|ive|ing), condensat(ion|ions|ive), consolidatory, consolidaton,
        consoldation, hepati(s|z)ation
    - phrases: consolidated
      unless_near: fractures?, callus(es)?, ribs?, clavicle

  Pneumonia:
    - phrases: >
        (broncho)?pneumonias?, pneumonic, pna, pneumonitis, bronchopneumonic, pleuropneumonia,
        pnuemonia, pneumonae, lrti
    - phrases: >
        infections?, superinfection, superinfected, overinfection
      unless_near: >
        granulomatous, histoplasmosis, tuberculosis, sequelae?, urinary, wound, skin, bone, hepatitis, uti, urine,
        biliary, gastrointestinal, genital, elsewhere, extrathoracic, extrapulmonary, site, incision, past, old, remote
      sites: &sites >
        abdom(en|inal), intraabdominal, pelvi(s|c), peritoneal, bowel, colon, colonic, intestin(e|es|al), gut, gi,
        gastric, stomach, o?esophag(us|eal), liver, hepatic, gallbladder, bile, pancrea(s|tic), splenic, appendix,
        kidneys?, renal, bladder, urinary, urogenital, genitourinary, prostate, uter(us|ine), vaginal, yeast, groin,
        perianal, rectal, ears?, eyes?, orbital, sinus(es)?, nasal, nose, throat, tonsils?, pharyn(x|geal),
        laryn(x|geal), mouth, oral, tooth, teeth, dental, gums?, jaw, face, facial, scalp, head, brain, cns,
        intracranial, meningeal, neck, thyroid, spin(e|al), paraspinal, epidural, vertebra(e|l)?, dis(c|k),
        endplates?, bones?, bony, osseous, joints?, muscles?, shoulders?, humer(us|al), clavicle, stern(um|al),
        sternotomy, arms?, forearm, elbow, wrist, hands?, fingers?, thumb, hips?, thigh, legs?, knees?, calf, ankles?,
        foot, feet, toes?, heel, (toe|finger)?nails?, limbs?, extremit(y|ies), stump, skin, (sub)?cutaneous, soft,
        wall, breasts?, axilla, wounds?, ulcers?, incision(al)?, site, blood, bloodstream, systemic, valves?,
        pericardial, mediastinal, line, catheter, port, pocket, device, pacemaker, hardware, grafts?, shunt,
        implants?, prosthe(sis|tic), hiv, hepatitis, hbv, hcv, hpv, ebv, barr, pylori, diff, difficile, transmitted
    - phrases: >
        infective (process|changes?|a?etiology|cause|focus|pathology)?, infectious a?etiology,
        infectious (process|processes|etiology|etiologies|disease|cause)?
      sites: *sites

  Atelectasis:
    - phrases: >
        (micro)?atelecta(sis|ses|tic), atelectasia, atelectesis, atalectasis, atelactasis, atx,
        atelectasi(as|es|c), atelectatics, atelectsis, atelectasys, atelectacis,
        fibroatelecta(sis|tic), dystelectas(is|es)
    - phrases: >
        collapse, collapsed, collapses
      unless_near: >
        vertebral?, vertebrae, body, bodies, endplate, disc, humeral, stomach, bowel, trachea,
        dorsal, lumbar, spine, wedge, osteoporotic

  Pneumothorax:
    - phrases: >
        (hydro|hemo|haemo|pyo)?pneumothora(x|ces|xes), pneumothoracies, ptx, pneumothoraxs,
        pnuemothorax, pneumotorax, pneumothroax, penumothorax, pneumo thorax, ha?emo pneumothorax,
        visceral pleural (line|edge), pleural (air|gas),
        (air|gas) (in|within) the (left|right)? pleural (space|cavity),
        pneumothorax (a|or)? (collapsed lung|lung collapse)
    - phrases: air, gas
      places: >
        (in|into|within|inside) the (left|right)? pleural (spaces?|cavit(y|ies)), pleural (space|cavity) (contains|holds),
        between the (left|right)? lung and (the)? chest wall
      unless_near: levels?, space, spaces, subcutaneous, bronchograms?

  Pleural Effusion:
    - phrases: >
        pleural (effusions?|fluid|collections?), pleural (and|or) pericardial effusions?,
        (hydro|hemo|haemo|chylo)thora(x|ces), (hydro|hemo|haemo)pneumothora(x|ces), empyema,
        fluid (in|within) the (left|right)? pleural, subpulmonic fluid,
        (loculated|encysted|encapsulated|interlobar|layering) fluid, pleural occupation,
        (fluid|liquid) (in|at|within) the (left|right)? (costophrenic|cp), pleural
        (spills?|spillage|liquid|efusions?|effussions?), pleuropericardial effusions?, pyothorax,
        (pyo)pneumothorax, fluid (collection|accumulation|build ?up)? (in|within) the (left|right)?
        pleural (space|spaces|cavity|cavities), fluid (around|surrounding) the (left|right)? lungs?,
        meniscus sign, (fluid|liquid) (in|within) both pleural (spaces|cavities),
        (fluid|liquid) (is)? (seen|noted|present|visible|identified|observed|collecting|layering)
        (in|within) (the|both) (left|right)? pleural (spaces?|cavit(y|ies))
    - phrases: blood, pus
      places: (in|into|within) the (left|right)? pleural (spaces?|cavit(y|ies))
    - phrases: *fluid
      places: >
        pleurae?, pleural (spaces?|cavit(y|ies)|recess(es)?|sacs?|layers|linings?|surfaces?|regions?|compartment),
        costophrenic, costodiaphragmatic, subpulmonic, hemithorax, chest cavity,
        (around|surrounds?|surrounding|under|beneath|below|outside|between) (the|both|each|either)? (left|right)? lungs?,
        (at|in) the (base|bottom) of (the|both) (left|right)? (lungs?|chest), the (left|right) (lateral)? chest, meniscus,
        above the (left|right)? (hemi)?diaphragm,
        (at|in) (the|both) (left|right)? (lung)? bases?
      unless_near: &other_fluid >
        levels?, overload, pericardial, pericardium, heart, stomach, intravenous, iv, alveoli, alveolar, full, subcutaneous
    - phrases: *fluid
      places: fissures?, fissural
      unless_near: *other_fluid
      yields: true
    - phrases: effusions?, efusions?, effussions?
      unless_near: pericardial, pericardium, joint, knee, elbow, shoulder, ankle, hip, suprapatellar

  Pleural Other:
    - phrases: >
        (pleural|pleuroparenchymal|pleural parenchymal|fissural) (thickening|scar|scars|scarring|plaques?|
        calcifications?|fibrosis|mass|masses|nodularity|reaction|rind), fibrothorax, mesothelioma,
        (apical|biapical|pleural) (cap|caps|capping|thickening), pleurodesis, pachypleuritis,
        pleural (reactions|other),
        pachypleuritic, pachypleura, pleuritis calcarea, (pleural|pleuro ?parenchymal|pleuro
        ?apical|apical pleural)
        (thickenings?|adhesions?|tags?|peel|tumou?rs?|nodules?|lesions?|metastas(is|es)|sequelae?),
        (apical|biapical) thickenings, pleural disease, calcified pleura, pleuro ?diaphragmatic
        adhesions?,
        (diaphragmatic|asbestos|asbestos related) plaques?
    - phrases: thickening
      only_near: pleural
    - subjects: >
        (diaphragmatic|mediastinal|costal)? pleurae?, pleural (surfaces?|lining), (minor|major|horizontal|oblique|transverse)? (fissures?|scissures?)
      abnormal: thickened, thickening, thick
    - phrases: calcifications?, calcified, plaques?
      only_near: pleurae?

  Fracture:
    - phrases: (rib|clavicle|clavicular|compression|vertebral|sternal|humeral) fractures?
    - phrases: >
        fractur(e|es|ed), fx, fxs, broken, fracure, frature, (rib|costal|bone|bony|fracture)
        callus(es)?, callus formation, flail (chest|segment)
      unless_near: wires?, leads?, catheter, sutures?, hardware, screws?, rods?, stent, sternotomy, cerclages?, hip, femur, femoral, wrist, ankle, skull, pelvic
    - phrases: callus, calluses, calli, cracked, crack, breaks?, discontinuity, disruption
      only_near: ribs?, costal, arch, arches, clavicle, clavicular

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
        (prosthetic|mechanical|artificial) (aortic|mitral|heart|cardiac)? valves?, (ivc|cava|caval)
        filter, (valve|valvular|valvar|mitral|aortic)
        (prosthes(is|es)|replacements?|bioprosthes(is|es)), bioprosthes(is|es), endoprosthes(is|es),
        endografts?,
        (prosthetic|mechanical|artificial|metal|metallic|bioprosthetic|biological|replacement|transcatheter)
        (aortic|mitral|tricuspid|pulmonary|heart|cardiac)? valves?,
        (metal|metallic|mechanical|heart|cardiac) prosthes(is|es), tavi, tavr, avr, mvr, mitra
        ?clips?, annuloplasty, (prosthetic|mitral|tricuspid|valve) rings?, ventriculo ?peritoneal,
        derivation valve, (vagal|vagus|nerve|spinal cord|brain) stimulation,
        (ventricular|circulatory) assist, watchman, amplatzer, cardiomems, endotracheal,
        orotracheal, nasogastric, orogastric, occluder,
        (cvp|ijv|cv|umbilical|long|tunnell?ed|vascath|permacath|groshong|broviac|pic|haemodialysis|hemodialysis|chemotherapy|infusion)
        lines?, (central|venous|vascular) (venous)? (access|route), reservoirs?, chemo ?port, power
        ?port, port a caths?, ports, hickman, vas ?cath, permacath, quinton, tesio,
        (nasogastric|naso ?enteral|gastric|feeding|enteral|ng|oesophageal|esophageal|temperature)
        probes?, ryles?, ryle s, nj, icc, uac, uvc, peg, (pleural|chest|thoracic|intercostal)
        drainages?, thoracostomy, pleurx, cannulae, tracheotomy, gastrostomy, pace makers?,
        cardioverter, crt (d|p), crtd, cied, micra, holter, (implantable|implanted) (cardiac)? monitor,
        electrocatheters?, resynchroni(s|z)ation, shaldon, mahurkar, sengstaken, blakemore, linq, heartmate,
        hvad, rvad, cordis, salem sump, (tracheal|bronchial) prosthes(is|es)
    - phrases: lines?, leads?, wires?
      only_near: >
        tips?, svc, cava, cavoatrial, atrium, ventricle, terminat(e|es|ing), ends, inserted, ijv,
        ij, jugular, subclavian, brachiocephalic, situ, ending, tubes?, insertion
    - phrases: et, ng, og
      only_near: tips?, carina, stomach, situ, terminat(e|es|ing)
    - phrases: extubated, extubation, decannulated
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
        (infective|infectious) (endocarditis|(entero)?colitis|(gastro)?enteritis|arthritis|hepatitis|mononucleosis|diarrho?ea|
        spondylitis|discitis), upper respiratory (tract)? infections?,
        (prior|previous|healed|latent) (tuberculous|mycobacterial|fungal|bacterial|viral) infections?,
        (peribronchial|septal) thickening, hyperdisten(tion|sion|ded), old empyema,
        calcified (pulmonary|lung)? (nodules?|nodular (opacit(y|ies)|densit(y|ies))),
        (prior|previous|old|remote|healed|past) (infection|infections|pneumonias?|infectious), oa,
        (spondylo|osteo|gon|om)?arthrosis, (spondylo)?arthrosic, spondylotic, elongat(ed|ion),
        unfolding, uncoil(ed|ing), atheroma(s|ta|tous|tosis)?, arteriosclero(sis|tic), chronic
        (appearing|looking)? (bronchitic|inflammatory|pulmonary|lung)? changes?, covid, coronavirus,
        sars, kochs?, ptb, tubercul(ar|ous), fibrocalcific,  ild,
        bronchiectas(es|ias), bronchopathy, bronchitic, asthma, (pneumoconi|silic|asbest)osis,
        cysts?, cystic, pneumatoceles?, (hyper|over)insufflation, hyperinflat(ed|ion),
        oligo?a?emi(a|c), plethor(a|ic), (costophrenic|sinus|angle)
        (obliteration|impingement|pinching), obliterat(ed|ion), effaced, tent(ed|ing),
        (lymph)?adenopathies, (cervical|bifid) ribs?, chilaiditi, not
        (entirely|completely|quite|appear|look)? (normal|unremarkable|intact|sharp), (is|are) not
        clear ., normal : no ., (don't|doesn't|isn't) (appear|look)? normal, situs inversus, (right
        sided|right) aortic arch, (vertebral|wedge) (compression|crush|crushing|collapse|wedge)s?,
        osteolysis, erosions?, hyperostosis, dish, schmorl, gynecomastia, inflammat(ion|ory),
        thromboembolism, embol(ism|us|i), (upper lobe)? (blood|venous)? diversion, stasis, air fluid
        levels?, hydro ?aerial levels?, (sternal|wound) dehiscence, sequelae?
    - subjects: (hemi)?diaphragms?, (hemi)?diaphragmatic
      abnormal: elevated, elevation, raised, high, depressed, lobulated, hump
    - subjects: trachea, tracheal, mediastin(um|al)
      abnormal: deviated, deviation, shifted, displaced, displacement, narrowed, narrowing, pulled, pushed
    - subjects: broncho ?vascular (markings|pattern)?, vascular (markings|pattern)
      abnormal: prominent, prominence, increased, accentuated, exaggerated, coarse
    - subjects: >
        aorta, aortic (knob|knuckle|button|arch)?, (pulmonary)? hil(a|um|ar|us|i|ia), bihilar,
        (pulmonary|lung)? (arter(y|ies)|vasculature|vascularity|vessels|vascular),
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
  normal (lung)? shadows?, filled with air, air filled, considered (to be)? enlarged (when|if), infectious diseases? (team|consult|specialist),
  nipple (shadows?|densit(y|ies)), body mass, muscle mass, side port, side ports, (x ray|radiographic) tube,
  vascular engorgement (is|are|appears?) (within|normal), normal curvature, normal kyphosis,
  (normal|equal|symmetric|symmetrical|preserved|adequate|uniform|usual)
  (bone|bony|mineral|lung|pulmonary|hilar|radiographic)? densit(y|ies),
  (size|position|shape|morphology|contour|situation|alignment) (and|or) density, density and
  (size|position|shape|morphology|alignment), densit(y|ies) (is|are|appears?)
  (normal|preserved|maintained|within normal|unremarkable), (lung)? cancer (pathway|clinic),
  (respiratory|renal) failure,
  (prominent|large) (left|right)? (cardiac|epicardial|pericardial|cardiophrenic|mediastinal)? fat,
  (large|obese) (body)? habitus, prominent (rib|costal) cartilage, tumou?r
  (markers?|board), mass index, (bone|mineral) mass, (pleural|thoracic|chest) cavit(y|ies), icd
  (9|10|11|code), (lung)? cancer screening, (nipple|nipples) (pseudo)?nodules?,
  (skin|fissure|pleural|paraspinal) lines?, (sternotomy|sternal) wires?,
  (recommend|suggest|consider) (placement of)? (a)? (chest)? (tube|drain|catheter|intubation)
