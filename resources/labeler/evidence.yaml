# What tells a normal report from a text that was not understood. docs/labeler.md explains the use.
# All lists but `refusals`, `negations` and `poor_films` take single words.

# Parts of the body. An unknown word that is stated of one blocks No Finding.
places: >
  heart, cardiac, cardio, cardio(mediastinal|pulmonary|thoracic|vascular|phrenic|respiratory),
  mediastin(um|al), cardiomediastinum, pericardi(um|al), hil(a|ar|um|us|i|ia), (peri|para|infra|supra)hilar,
  aort(a|ic), arch, knob, knuckle, trachea, tracheal, carina, bronch(us|i|ial), broncho(vascular)?, airways?,
  lungs?, pulmonary, pleuropulmonary, parenchyma, parenchymal, pleuroparenchymal, lobes?, lobar, lingular?,
  zones?, ap(ex|ices|ical), biapical, bases?, (bi)?basal, (bi)?basilar, retro(cardiac|sternal), paratracheal,
  pleur(a|ae|al), fissures?, costo(phrenic|diaphragmatic), angles?, sulc(us|i), sinus(es)?, recess(es)?,
  (hemi)?diaphragms?, (sub)?diaphragmatic, domes?, hemithora(x|ces), thora(x|cic), intrathoracic,
  vascula(r|rity|ture), vessels?, arter(y|ies|ial), veins?, venous, interstiti(um|al),
  bon(e|es|y), osseo?us, skelet(on|al), musculoskeletal, ribs?, ribcage, costal, spine, spinal, column,
  vertebra(e|l)?, dorsal, clavicles?, scapulae?, shoulders?, humer(us|al|i), stern(um|al), joints?,
  tissues?, breasts?, neck, axillae?, abdom(en|inal), stomach, gastric, bowel, colon, liver,
  o?esophag(us|eal), sternotomy

# With a verdict or a denial, these make a statement about the film: "no acute disease".
topics: >
  chest, findings?, abnormalit(y|ies), diseases?, process(es)?, patholog(y|ies|ic|ical), alterations?,
  anomal(y|ies), changes?, acute, active, significant, significance, relevant, remarkable, notable, note,
  complications?, injur(y|ies), trauma, problems?, issues?, concerns?, focal, wrong, unusual,
  abnormal

denials: >
  no, not, non, nil, none, nothing, without, negative, neither, nor, absent, absence, free, stable,
  unchanged, resolved, removed, don't, doesn't

# These block No Finding wherever they are stated: "an abnormal film".
alarms: wrong, abnormal, abnormalit(y|ies)

# A negation before one of the `normalities` blocks No Finding: "not a normal film". Before one of
# the `views`, it says that something was not seen: "the lungs are not visible".
negations: >
  not, neither, never, none of, no longer, cannot, can't, (isn't|aren't|wasn't|don't|doesn't|wouldn't|couldn't),
  by no means, is no, wrong to, far from, anything but, hardly, barely, poorly, less than, no (part|area|portion) of
normalities: normal, negative, clear, unremarkable, healthy, intact, sharp, fine, clean, wnl
views: >
  seen, see, visible, visuali(s|z)ed, discernible, identifi(ed|able), included, imaged, captured, shown, displayed,
  defined, delineated, depicted, assessed, assessable, evaluated, evaluable, readable, interpretable, legible,
  distinguishable, recogni(s|z)able, appreciated, possible, sure, certain, outlined, view, give, offer, provide, reach, draw, make

# These say that the film cannot be read.
poor_films: >
  blurry, unreadable, illegible, uninterpretable, non ?diagnostic, corrupted, pixelated, grainy, out of focus,
  too (dark|bright|light|blurred|poor|low|noisy|small|faint), (badly|poorly|over|under) ?exposed,
  (insufficient|inadequate) (image)? (quality|resolution), cut off, cropped,
  (image|picture|photo|film|x ray|radiograph|quality) is (not (clear|sharp|adequate)|unclear|blurred),
  no (reliable|definite|definitive|firm|meaningful)? (conclusions?|diagnosis|interpretation|assessment|reading|verdict|opinion),
  unusable, not enough (information|detail),
  nothing (can|could) be (said|concluded|determined|made out|assessed)

# A verdict on one of these is none on the chest: "the exposure is adequate".
technique: exposure, quality, penetration, rotation, positioning, technique, resolution, contrast

# Once a text has said that something cannot be read, a verdict counts only with one of these.
wholes: >
  lungs?, pulmonary, cardiopulmonary, chest, intrathoracic, acute, otherwise, study, exam, examination,
  consolidations?, infiltrates?, opacit(y|ies), airspace, abnormalit(y|ies), findings, impression

# These cannot state an abnormality.
harmless: >
  and, or, but, with, which, that, there, those, such, if, so, when, where, while, whereas, however,
  although, though, otherwise, other, others, any, some, each, either, than, i, we, you, your, my, our, me, he,
  she, his, her, their, them, s, t, m, re, ve, ll, d, o, w, e, g, had, having, did, done, get, gets, just, only,
  even, about, after, before, during, until, throughout, up, down, out, off, upon, beneath, around,
  against, beyond, outside, inside, towards?, via, despite, given, due, because, thus, therefore, what, how,
  like, same, own, rest, remainder, remaining, including, includes?, included, regarding, regard,
  according, allowing, accounting, considering, based, secondary, related, following, follows?, yes,
  one, two, three, four, five, six, seven, eight, nine, ten, first, second, third, half, single, cm, mm,
  percent, less, least, little, few, approximate, fair, good, better, best, great, main, major, minor, key,
  left, right, bilateral, sides?, sided, upper, lower, mid, middle, central, peripheral, periphery, anterior,
  posterior, superior, inferior, medial, lateral, frontal, proximal, distal, top, bottom, cent(er|re), front,
  back, ascending, descending, transverse, horizontal, oblique, adjacent, surrounding, overlying,
  underlying, cervical, lumbar, thoracolumbar, soft, wall, cage, cavity, cavities, spaces?, fields?,
  regions?, areas?, levels?, parts?, portions?, aspects?, borders?, margins?, edges?, surfaces?, lines?,
  stripes?, markings?, patterns?, distribution, volumes?, position, positions, positioned, positioning,
  placed, located, location, situated, alignment, aligned, heights?, dis(c|k)s?, body, bodies, elements,
  framework, anatomy, anatomic(al)?, morphology, calibre, ratio, index, ctr, cp, limits?, range, texture,
  minerali(s|z)ation, translucency, transparency, aeration, expansion, inflation, inspiration, inspiratory,
  expiration, expiratory, effort, air, gas, bubble, fundus, fundal, situs, solitus, organs?, system, blood, flow,
  x, rays?, xrays?, cxr, radiographs?, radiography, radiographic, radiologic(al)?, radiology, skiagram,
  films?, images?, imaging, imaged, pictures?, scans?, ct, stud(y|ies), exams?, examinations?, examined,
  views?, projections?, pa, ap, postero, antero, posteroanterior, anteroposterior, portable, mobile, bedside,
  erect, upright, supine, semi, sitting, seated, standing, decubitus, lordotic, digital, plain, standard,
  routine, technique, technical, quality, exposure, exposed, penetration, (under|over)?penetrated,
  rotation, rotated, cent(e)?red, centering, magnifi(ed|cation), artifacts?, artefacts?, motion, habitus,
  limited, limiting, limitations?, suboptimal, optimal, poor, shallow, deep, low, lowish, diminished, reduced,
  decreased, hypo(inflated|inflation|ventilation|ventilatory|ventilated|expanded|aerated), under(inflated|inflation),
  crowding, crowded, accentuat(ed|ion|es|ing), exaggerat(ed|es|ing), obscured, obscur(es|ing),
  obtained, taken, performed, acquired, submitted, provided, reviewed, review, available, compar(e|ing|isons?),
  prior, previous, earlier, last, recent, current, present, dated?, time, days?, weeks?, months?, years?,
  yesterday, interval, interim, control, check, preoperative, pre, post, op, operative, status,
  postoperative, postsurgical, surgical, surgery, sternotomy, median, cabg, bypass, grafts?, grafting, coronary,
  clips?, staples?, sutures?, wires?, cholecystectomy, quadrant, hardware, fixation, fusion, implants?,
  nipples?, piercings?, jewell?e?ry, clothing, hair, skin, folds?, external, ecg, ekg, monitor(ing)?, leads?,
  fat, pads?, epicardial, summation, superimpos(ed|ition), overlap(ping)?, variants?, azygo?u?s, thym(us|ic),
  tips?, cava, vena, svc, cavoatrial, junction, atrium, ventricle, place, situ, course, advanced,
  patients?, adult, child, male, female, man, woman, person, individual, age, aged, old, young, clinical,
  history, symptoms?, cough, fever, pain, breath, shortness, dyspno?ea, reports?, impressions?, conclusions?,
  summary, analysis, description, interpretation, observations?, assess(ed|ment)?, evaluat(e|ed|ion),
  evidence, signs?, features?, details?, indicat(e|ing|ive|ion|ions), suggest(ing|ive|ed)?, reveal(s|ed)?,
  showed, showing, see, seeing, display(s|ing)?, exhibits?, depicts?, maintains?, consists?, represent(ing)?,
  reflect(ing)?, measur(e|ed|ing|ement), appeared, looking, remained, continued, occupies, spans, described,
  mentioned, means?, meaning, expected, typical, usual, consistent, compatible, keeping, similar, comparable,
  obvious, definite, gross, overt, specific, general, particular, additional, incidental, discrete, mild,
  minimal, slight, moderate, small, borderline, possible, probable, difficult, hard, able, equal, uniform,
  appearances, defined, delineated, demarcated, outlined, distinct, smooth, regular, rounded, dark, black,
  filled, function, functioning, health, condition, sure, okay, ok, let, need(s|ed)?, use, used,
  make, made, complete, dedicated, multiple, numerous, several, contrast, head, heads, epigastric,
  gastroesophageal, axillary, pelvis, kidneys?, gallbladder, cartilages?, loops?, nonobstructive,
  prosthes(is|es), orthopa?edic, anchors?, screws?, plates?, rods?, cerclages?, thoracotomy,
  thoracentesis, biopsy, procedure, mastectomy, lumpectomy, obscuration, projecting, terminating,
  overlies?, implantable, chin, arms?, puncture, intervention, commented, comment, withdrawal,
  respect, respective, help, helps, helpful, attention,
  desired, necessary, required, warranted, useful, important, order, case, cases, way, point, terms,
  context, setting, basis, purpose, information, result, results, resulting, causing, caused, cause,
  explains?, explained, take, taking, shot, captured, covers?, covered, contains?, containing,
  allows?, lets, go, goes, going, come, comes, runs?, running, sits?, sitting, lying, located,
  maintained, maintaining, keeps?, kept, say, says, said, anything, call, called, considered, think, believe, know, find, tell, note,
  notes, noting, confirms?, confirming, supports?, supporting, indicated, implies,
  signif(y|ies|ying), visuali(s|z)ation, visibility, assessable, interpreted, analy(s|z)ed,
  inspection, inspected, studied, explored, exploration, accurate, proper, correct, right,
  sufficient, enough, entire, whole, total, full, partial, every, many, various, different, certain,
  another, next, later, early, final, initial, baseline, original, former, new, usual, common,
  natural, ordinary, reassuring, benign, innocuous, acceptable, average, ideal, even, evenly,
  balanced, homogeneous, crisp, straight, curved, domed, shaped, tapering, branching, open, visible,
  imaging, range, ranges, parameters, values?, proportions?, proportionate, extent, amount, number,
  type, form, nature, aspect, character, characteristics?, integrity, continuity, relation,
  relationship, gender, sex, build, constitution, constitutional, profile, plane, direction, marker,
  markers, label, annotation, letter, edge, corner, frame, field, metal, metallic, buttons?, bra,
  necklace, gown

# A sentence with one of these is advice or paperwork, and its unknown words are passed over.
remarks: >
  dr, doctors?, md, physicians?, radiologists?, clinicians?, consultant, professionals?, providers?, healthcare,
  signed, dictated, transcribed, reported, verified, discussed, communicated, notified, telephone, phone,
  hospital, department, thanks?, please, kindly, recommend(s|ed|ations?)?, advised?, advice, consult,
  correlat(e|ed|ion), disclaimer, ai, referral, accession, mrn, dob, name

# Like a place, these show that a sentence states a finding.
pointers: >
  there, left, right, bilateral, signs?, evidence, changes?, mild, moderate, severe, marked, extensive,
  enlarged, increased, patchy, diffuse, chronic, worsening, worsened, progression, growth, streaky

# So does an unknown word with one of these endings.
endings: megaly, osis, oses, itis, oma, omas, pathy, asis, asia, cele, ism, ptysis, cardia, malacia, thorax, ectomy

# Small words of Spanish, Portuguese, French, Italian, German, Dutch, Turkish and Indonesian,
# and their words for the heart and lungs.
foreign: >
  de, del, la, el, los, las, y, en, con, sin, se, ni, por, una?, hay, derrame, pulmonar(es)?, coraz(o|ó)n,
  t(o|ó)rax, hallazgos, derech(o|a), izquierd(o|a), silueta, sem, com, da, dos, n(a|ã)o, pas, sans, le, les, du,
  des, une, avec, est, thoracique, pulmonaires?, senza, di, della, nella, il, polmonar(e|i), und, der, die, das,
  kein(e|en)?, mit, ohne, im, ist, rechts, links, herz, geen, het, een, ve, yok, dan, tidak, tampak,
  droite?, gauche, aucune?, direit(o|a), esquerd(o|a), destr(o|a), sinistr(o|a), nessun(a)?, beidseits, nicht

# A sentence with one of these declines to report.
refusals: >
  sorry, apologi(s|z)e, unfortunately, as an ai, language model, i (cannot|can't|can not|won't|will not|could not|couldn't)
  (interpret|analy(s|z)e|diagnose|provide|help|assist|read|view|give|offer|access|process|generate|review|determine|
  look|evaluate|assess),
  (unable|not able|not possible) to (interpret|analy(s|z)e|diagnose|provide|help|assist|read|view|process|generate|report),
  not (a|an) (doctor|radiologist|medical|chest|radiograph|x ray), (don't|do not) have (the|access),
  (no|any|an) (chest)? (x ray|images?|reports?|films?|text|files?) (was|were|is|has been)?
  (provided|attached|uploaded|available|found|received), no (images?|reports?|data|text|comment) .,
  (images?|reports?|findings|results?) (is|are|was)? (not available|unavailable|pending|to follow),
  (please|could you|can you) (provide|upload|attach|share), non diagnostic, nondiagnostic,
  uninterpretable, not (qualified|allowed|permitted|designed|capable|trained|equipped), apologies,
  (hard|difficult|impossible) to (say|tell), (cannot|can't) (say|tell),
  (cannot|can't|do not|don't|unable to) (see|open|find) (your|the|an|any) (image|picture|attachment|file),
  cannot be (interpreted|read|reported), not (performed|done|reported), cancell?ed, error
