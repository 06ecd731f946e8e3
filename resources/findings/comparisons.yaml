# The words by which a report speaks of an earlier film, or of change. See docs/metrics.md.
# The longest phrase wins, so one under `others` hides a shorter one under `comparing`.

comparing: >
  (prior|previous|preceding|earlier|last|old|older|recent|outside|comparison|reference)
  (xxxx|chest|portable|frontal|lateral)? (study|studies|exams?|examinations?|films?|radiographs?|radiography|x rays?|xrays?|cxr|imaging|images?|ct|scans?),
  (from|to|with|since|than|on|versus) (the)? (priors?|previous|comparison) (.|and|with|xxxx|of|from|dated|there), yesterday,
  than before, since (the)? (prior|previous|last|yesterday|xxxx),
  previously (seen|noted|described|identified|demonstrated|visualized|visible|reported|present),
  (seen|noted|described|identified|demonstrated|visualized|visible|present) previously,
  (compared|comparison|relative) (to|with) (the)? (prior|previous|last|earlier|yesterday|xxxx|exam|examination|study|film|radiograph),
  comparison is made, increasing, decreasing, (is|are) (now|slightly|much)? (larger|smaller), similar appearance,
  interval, interim, again, redemonstrat(ed|ion|es), re demonstrat(ed|ion|es), no longer, as before,
  stable, stability, unchanged, persist(s|ent|ently|ing|ed|ence)?, remains?, continue(s|d) to,
  (no|without|little|not) (significant|significantly|substantial|substantially|appreciable|appreciably)? (change|changed),
  similar (in (appearance|size|position))? to (the)? (prior|previous|before),
  new, newly, worse, worsen(ed|ing), progress(ed|ion|ing), enlarging, grown, improv(ed|ing|ement), resolv(ed|ing),
  resolution of, regress(ed|ion|ing), (has|have) (been)? (increased|decreased|developed|cleared|removed|withdrawn|advanced|repositioned),
  (increas|decreas)(e|ed|ing) in (size|volume|extent|severity|number)

# These hold such words but compare nothing with an earlier film.
others: >
  (short|shorter|acromiohumeral|coracoclavicular|month|months|week|weeks) interval, interval (follow up|followup|imaging|radiographs?),
  (is|are) (slightly|much)? (larger|smaller) (than|on), persistent left (sided)? (svc|superior vena cava),
  correlat(e|ion) with (any)? (prior|previous|old|outside) (study|studies|exams?|films?|radiographs?|imaging|ct),
  worse (on|at|in) the, if (symptoms|pain|concern|suspicion)? (persists?|persistent|remains?), persistent (cough|pain|symptoms?|fever|clinical|concern),
  (ensure|document|confirm|assess|for|to|until) (complete|interval)? (resolution of|stability|improvement),
  remains? (a|in the|on the|within the) (consideration|possibility|concern|differential)

# A sentence with one of these says that no earlier film was seen, or asks for one.
unseen: >
  (no|without|absence of|lack of) (relevant|available|any)? (priors?|previous|old|earlier|comparisons?)
  (chest)? (study|studies|exams?|examinations?|films?|radiographs?|x rays?|xrays?|imaging|images?|available|for|.),
  (not|un) ?available, if (available|any), (prior|previous|old|outside) (studies|exams?|films?|radiographs?|imaging) (would|may|could) be,
  comparison (to|with) (the|any)? (prior|previous|old|outside) (studies|exams?|films?|radiographs?|imaging) (would|may|could|is|if),
  (recommend|suggest|consider) (comparison|correlation), comparison (is)? (recommended|suggested|none)
