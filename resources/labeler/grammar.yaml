# How a sentence is cut up, and so where a cue's reach ends. docs/labeler.md has the notation.

joints:
  # No cue reaches across these.
  stop: >
    ;, but, however, although, though, whereas, while, yet, except, except for, apart from,
    aside from, other than, besides, otherwise, nevertheless, nonetheless, despite, in spite of,
    because, so, therefore, thus, hence, when, where, whilst, albeit, instead, only,
    there (is|are|has|have|was|were|remains?|appears?|continues?|persists?),
    after, following, status post, s/p, post, since, given, in the (setting|presence) of, in view of,
    with the exception of, excepting, nor (has|have|does|do), barring, showing, demonstrating,
    revealing, observing, noting,
    highlighting, appreciating, visuali(s|z)ing, bar, rest of, remainder
    of, beyond the known, save for,
    just an?,
    (for|in) which, and (found|saw|also|now|again|new|residual|worsening|interval),
    replaced (by|with), exchanged for, nor (is|are|was|were) there,
    (changes?|increase|decrease|improvement|worsening|progression|difference|reduction|growth)
    (in|of), change (from|since|to), (to explain|to account for|accounting for) the
  relative: which, that
  attachment: with, w/, accompanied by, along with, together with, now with
  alternative: or, nor, /, and/or, and or, versus, vs, (is)? favou?red over
  addition: and, &, as well as, plus
  comma: "-, --, \u2013, \u2014"

# What follows these is only a place, so the sentence's cues and states pass it by.
landmarks: >
  (overlying|overlies|overlie|over|behind|beneath|underlying|around|surrounding|near|along|obscuring|
  obscures|abutting|silhouetting|beside|within) the,
  (adjacent|next|posterior|anterior|lateral|medial|superior|inferior) to,
  (superimposed|projecting|projected|projects) (on|upon|over), obscured by,
  (related|attributable) to the, associated with the, from the, at the level of,
  (overlying|overlapping|between)

# What follows these is taken to exist: "no kinking of the catheter".
definites: >
  (of|for) (the|this|these), (neither|nor|none of) the, (of|to) (the)? known,
  (enlargement|expansion|extension|displacement|migration|kinking|loculation) of,
  (calcifications?|cavitation|air|gas|levels?|bronchograms?|kinks?|kinking|breaks?|coiling) (in|at) the

# These start a statement in which "or" is no doubt: "no change in the effusion or the edema".
unchanged: >
  (no|without) (significant|substantial|appreciable|relevant|major|definite)? (interval)?
  (changes?|variations?|modifications?|increase|decrease|improvement|worsening|progression) (in|of)

# These state a cause, which is uncertain if it is one of a list that ends in "or".
explanations: >
  (consistent|compatible|in keeping) with, represent(s|ing)?, reflect(s|ing)?, (due|secondary) to,
  c/w, (attributable|related) to, in relation (to|with)

# A denial reaches through the whole of a list that one of these opens.
examples: >
  such as, including, e g, eg, for (example|instance), namely,
  (findings?|problems?|abnormalit(y|ies)|issues?|conditions?|things?|signs?|diseases?|anything) like

singular_verbs: >
  is, was, has, does, appears, remains, persists, seems, looks, continues, shows, demonstrates,
  terminates, ends, projects, lies, courses, extends, measures, represents, reflects, suggests,
  indicates, raises, favors, enters, passes, isn't, reveals, presents, displays, exhibits, contains
other_verbs: >
  are, were, have, do, appear, remain, persist, seem, look, continue, show, demonstrate, terminate,
  project, lie, extend, may, might, could, can, cannot, can't, should, would, will, aren't
# What follows these does not describe their subject: "the chest shows enlarged hila".
transitive_verbs: shows?, demonstrates?, reveals, displays, exhibits
# To deny the subject of one of these denies its object: "no part of the lung shows edema".
showing_verbs: >
  shows?, demonstrates?, reveals, displays, exhibits, suggests, indicates, represents, reflects,
  raises, favors, contains

# Like a finding, one of these can end a statement: "no acute disease cardiomegaly is seen".
general_nouns: abnormalit(y|ies), disease, process, findings

# "No A, B, C is seen" is still one statement.
sightings: >
  seen, identified, noted, visualized, visualised, visible, evident, apparent, appreciated,
  demonstrated, detected, observed, present, found, shown, depicted, appreciable, evidenced,
  objectified, discernible, detectable

# After a comma or "and", these start a new statement: "no pneumothorax, small effusion".
openers: >
  a, an, some, mild(ly)?, minimal(ly)?, moderate(ly)?, severe(ly)?, marked(ly)?, slight(ly)?, small,
  tiny, trace, extensive, stable, unchanged, persistent, persisting, continued, ongoing, similar,
  improved, improving, resolving, decreased, decreasing, worsened, known, old, healed, again, still,
  possible, possibly, probable, probably, likely, perhaps, presumably, presumed, questionable,
  question, placement, insertion, development, redemonstrat(ed|ion), normal, low, streaky, linear,
  subsegmental, scattered, consistent, compatible
# These do too, unless the list goes on to an "or".
weak_openers: >
  left, right, bilateral, bibasilar, bibasal, basilar, biapical, retrocardiac, patchy, diffuse, new,
  residual, increased, increasing, worsening, chronic, multiple, interval, heart, lungs, enlarged,
  cardiomegaly, et, ett, ng, endotracheal, nasogastric, enteric, picc, pacemaker, tracheostomy,
  adjacent, compressive, degenerative

prepositions: >
  of, in, on, at, to, for, from, by, over, under, within, into, through, along, near, behind, above,
  below, as, than, compared, relative, between, across, per

# Words that name nothing. So does any word that ends in "ly".
fillers: >
  the, a, an, this, these, it, its, they, both, also, now, again, still, since, then, be, been, being,
  very, quite, somewhat, rather, overall, well, too, more, most, much, all, to, :, today, here, further,
  size, sized, sizes, silhouettes?, contours?, shadows?, outlines?, configuration, appearance,
  appearing, caliber, width, diameter, shape, structures?, degree, longer, become, globular, global,
  transverse, dimensions?, measurements?, profile, image,  somehow, bit, gross

# With a colon. The text under a history header is not read.
history_headers: >
  (clinical)? (history|indications?|information|question|data), hx, comparisons?, technique,
  reason for (the|this)? (exam|examination|study), reason, (underlying)? medical condition, clinical
  (details|notes?|indications?|diagnosis|context|profile|background|summary), (presenting|chief)
  complaints?, complaints?, symptoms, reason for (request|referral), referral, provisional
  diagnosis, pmh, limitations
disclaimer_headers: disclaimer, important (note|disclaimer)
report_headers: >
  findings?, impressions?, conclusions?, opinion, interpretation, results?, report, wet read, chest,
  views?, radiographs?, recommendations?, observations?, summary, comments?, advice
# A sentence that starts with one of these, or with an age, is history unless it reports on a film.
history_openers: >
  (chronic|persistent|productive|dry|acute|worsening|increasing|pleuritic|new)?
  (cough|fever|fevers|pyrexia|dyspno?ea|shortness of breath|sob|breathless(ness)?|chest pain|ha?emoptysis|
  wheeze|hypoxia|weight loss|syncope), (ex|heavy|former|current)? smoker,
  patient (complains|reports|is a|was admitted), pt (with|w/|has|had|presents|complains),
  (recent|mechanical|unwitnessed) fall, fall (from|down|onto|at home), fell, rta, rtc, mva, mvc, assault(ed)?,
  road traffic, motor vehicle
# What is listed under one of these is denied.
denying_headers: >
  (pertinent|relevant|important)? negatives?, (pertinent)? (negative|absent) findings?, absent, excluded,
  (findings)? not (seen|present|identified|observed|detected|found), ruled out, findings absent

# The whole of a checklist's or table's value.
answers:
  present: yes, y, true, 1, positive, pos
  absent: no, n, false, 0, negative, neg, nil, none, absent
  uncertain: maybe, uncertain, unsure, unclear, indeterminate, equivocal, possibly
  blank: n/a, na, null, nan, unknown, not (mentioned|applicable|evaluated|reported|stated)

# These call something normal. After a heading that names a finding, they deny it.
verdicts: >
  normal, nothing, negative, normally, normality, unremarkable, clear, clean, intact, sharp, wnl,
  nad,
  preserved, maintained,
  conserved, satisfactory, adequate, adequately, appropriate, midline, symmetric, symmetrical, healthy, fine,
  expanded, inflated, aerated, patent, physiologic, physiological

# A number after one of these is the heart's share of the chest's width.
ratios: ctr, cti, ct ratio, c/t ratio, cardio thoracic (ratio|index), heart (occupies|spans|takes up)
