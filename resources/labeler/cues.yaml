# Words that change what a mention means. `before` cues precede the mention, `after` cues follow it,
# and `either` cues look forward only if a noun follows. docs/labeler.md has the notation.

# Negative.
denial:
  before: >
    no, not, without, w/o, neither, never, nothing, negative for, neg for, (free|clear|devoid) of,
    free from,
    (absence|lack) of, rather than, instead of, as opposed to, fails? to (show|reveal|demonstrate),
    (argues?|arguing) against, unlikely to (be|represent|reflect), (isn't|aren't|don't|doesn't),
    (can't|cannot) (see|identify|detect|find|appreciate), no (evidence of)? (any of)? the following,
    (no|without) (evidence of)? (recurrence|reaccumulation|return|trace|remnant|visualization) of,
    not (consistent|compatible|associated) with, no (evidence|signs?|findings?) (of|for),
    not (believe|think) there (is|are), not appear to be, unremarkable for, not accompanied by,
    nor (is|are|was|were) there, nor the (heart|mediastinum) (is|appears), mimic(s|king),
    simulat(es|ing), nil, nil evidence of, no e/o, none of (the following|these), (not|without)
    (showing|demonstrating|revealing|observing|noting|appreciating|visuali(s|z)ing),
    ve for, (does|do|did) not
    (show|reveal|demonstrate|suggest|indicate), no
    (radiographic|radiological|obvious|clear|definite|visible|apparent)?
    (evidence|signs?|images?|features?|indications?) (suggestive|indicative|suspicious) (of|for),
    (rules?|ruling) out any, (rules|ruling) out, excludes, (wasn't|weren't|didn't), (not|nor)
    (is|are|was|were) (any|a|an), lacks?, none of (the)?, neither the, not one of, not a single,
    (nowhere|at no point|in no (area|part|place)) (is|are|do|does|can)? (there)?
  after: >
    (not|no longer|isn't|aren't)
    (clearly|definitely|definitively|currently|convincingly|radiographically|confidently|again|now|
    readily|discretely|distinctly|reliably|obviously|conclusively|presently|otherwise)? (be|been)?
    (seen|identified|visuali(s|z)ed|visible|present|evident|apparent|appreciated|appreciable|
    demonstrated|detected|detectable|noted|observed|found|suspected|confirmed|discernible|shown),
    cannot be (seen|identified|detected|appreciated), (is|are|was|were|been) (excluded|ruled out),
    (was|were) not (seen|present|identified|visible|visualized|evident|apparent) (on|in) the (chest)?
    (study|film|exam|examination|radiograph) (of|from) (today|this (morning|afternoon|evening)),
    (is|are) not ., not something (that)? i (can)? see, neither (seen|identified|visible), : (negative|no) ., : (none|absent),
    (is|are) (absent|negative|lacking), not (recurred|reaccumulated|developed),
    (is|are) not (a concern|likely|favored|suggested), not (clearly|definitely)?
    (evidenced|objectified|made
    out|perceived|recogni(s|z)ed|appreciable|discerned|depicted|displayed|in evidence), (can|could)
    be (safely|confidently) (excluded|ruled out), (is|are|was|were|been) discarded, : (nil|no
    (evidence|signs?)) ., nil (seen|noted)? ., (can't|can not|could not) be
    (seen|identified|detected|appreciated|visuali(s|z)ed), no longer (persists?|there)
  either: absent, none, ruled out, unlikely, improbable

# Negative, for findings only.
resolution:
  before: >
    (resolution|clearing|clearance|disappearance|evacuation) of, (re ?expanded|re ?expansion|re
    ?inflated) (following|after) (the|a)?, (recovery|recovered) from
  after: >
    (has|have) (now|since)? (completely|entirely|fully|essentially)? (resolved|cleared|disappeared),
    (is|are) gone, no longer exists?, been (completely|fully)? (drained|evacuated), (has|have)
    (now|since)? (completely|fully)? (settled|subsided|re ?absorbed|resorbed)
  either: resolved, cleared, gone

# Negative, for devices only.
removal:
  before: >
    (removal|discontinuation|explantation|extraction) of, removal of (all|both) of,
    withdrawal of
  after: >
    been (removed|discontinued|explanted), (taken|pulled|come|fallen) out, (is|are) (now)? out ., (is|are) gone,
    (been|was|were) (withdrawn|pulled) (in the (interval|interim))? ., no longer in (place|situ|position)
  either: removed, removal, discontinued, explanted, dc'?d

# Uncertain.
doubt:
  before: >
    poss, prob, possibly, probably, likely, perhaps, maybe, presumed, presumably, presumptive, potential(ly)?,
    questionabl(e|y), question(ed)? (of|for)?, query, equivocal (for)?, borderline, suspect,
    indeterminate for, doubt,
    (suspicion|possibility|suggestion|likelihood) (of|for), versus, vs, either, favor, favoring,
    (cannot|can't|can not|could not|not|unable to|not possible to)
    (entirely|completely|definitely|definitively|totally|fully|confidently|reliably|absolutely|safely|
    conclusively|certainly|radiographically)?
    (exclude|rule out), (uncertain|unclear) (if|whether) (there (is|are))?, consider,
    (correlate|correlation) (clinically)? (for|with (signs|symptoms) of), there (may|might|could)
    be, (without being able|not being able|being unable|it is not possible|impossible|cannot be
    able) to (completely|entirely|definitely)? (exclude|rule out|discard), (without|not)
    (excluding|ruling out|discarding), (cannot|can't|can not|do not|does not) (discard|exclude|rule
    out), doubtful for, dubious, impression of, (suspicion|possibility|probability) of,
    (appearance|image) of (a)? possible, (needs?|need) to (exclude|rule out), d/d,
    (raises?|raising)? doubts? (about|of|over|as to), (cannot|can't) (assure|confirm), (unsure|not
    sure|uncertain|unclear) (if|whether|about), (hints?|hinting) (at|of),
    (difficult|hard|impossible|unable) to (distinguish|differentiate) (between)?,
    (to be)? correlated (clinically)? for, (it)? (seems|appears) (that)? there (is|are), there seems to be
  after: >
    (cannot|can't|can not|could not|not|difficult to|impossible to)
    (entirely|completely|definitely|totally|fully)? (be|been)?
    (entirely|completely|definitely|definitively|totally|fully|confidently|reliably|absolutely|safely|
    conclusively|certainly|radiographically)?
    (excluded|ruled out), (nor|confirmed or) (excluded|ruled out),
    (may|might|could) have (resolved|cleared),
    (may|might|could) (also|still)? (be present|coexist|exist|be seen|be contributing|contribute),
    (may|might|could|can|would) (also)? (have|give|produce|cause|explain|account for)
    (this|these|a similar|the same|similar),
    (should|must|could|can|might|may|would|to|cannot) (also|still)? be (considered|excluded|ruled out),
    (is|are|be|remains?|as) (also|still)? (a|another|the|an additional)? (differential|primary|main)?
    (possibility|possibilities|considerations?|concern),
    (is|are|be|remains?) (also|still)? (in|on|within|included in) the differential,
    (is|are) (also)? (possibly|probably|likely) (also|still)? present, (cannot|can't|can not|could
    not|not) be (discarded|dismissed|discounted), (needs?|has|have) to be (excluded|ruled
    out|considered), (is|are|remains?) (uncertain|debatable|dubious), likely .
  either: >
    \?, possible, probable, suspected, questionable, questioned, equivocal, favou?red, suggested,
    (is|are|seems?|appears?|considered|felt|thought) (also|most|more|very|less)? likely, less likely,
    doubtful, if (any|present|at all),
    (is|are|be|remains?)? (difficult|hard|impossible) to (entirely|completely|definitely|fully)?
    (exclude|rule out)

# Uncertain, for a whole list of explanations: "may reflect atelectasis and a small effusion".
inference:
  before: >
    may, might, could, can (represent|reflect|be seen (in|with)), (may|could) be seen (in|with),
    (concern|concerning|worrisome|worrying|worry|suspicious) (for|of|is for), suggest(s|ing)?, suggestive of,
    (would|could|can|may) be (consistent|compatible|in keeping) with,
    would (indicate|mean|signify|imply), (would|could|might|may) fit (with)?, c/f, differential (diagnosis|diagnoses|considerations?)?, ddx, (considerations|possibilities) include,
    (likely|probably|possibly|presumably) (represents?|representing|reflects?|reflecting|
    (due|secondary|related) to), (felt|thought|favou?red|believed) to (be|represent|reflect),
    resembl(e|es|ing), reminiscent of, s/o, (looks?|looking) like, (pointing|points?) (to|towards?),
    (raises?|raising) (the|a)? (possibility|suspicion|concern|question) (of|for),
    (likely|probably|possibly) in (relation|keeping) (to|with), (possible|potential|likely)
    (causes|diagnoses|explanations|etiologies|aetiologies), differentials, to (be)?
    (assess|evaluate|consider) as,
    (usually|typically|often|commonly|frequently|classically)
    (means|indicates|(seen|found) (in|with)|caused by|due to|associated with|a sign of),
    can (be (caused by|due to|a sign of)|indicate|signal|suggest|mean),
    (possible|potential) (conditions|considerations|interpretations|reasons)

# No value: the mention is history, a question, a condition or a limit of the technique.
hypothesis:
  before: >
    (history|hx) (of)?, h/o, (evaluate|eval|assess|check|look|looking|monitor|screen|screening) for,
    (evaluation|assessment|workup|work up) for, (to)? rule out, r/o, to (exclude|detect|identify),
    if, if there (is|are|remains), should there be, in case of, risk (of|for), treated for,
    treatment (for|of), clinical (concern|suspicion|question) (for|of),
    (insensitive|not sensitive|sensitivity) (for|in|to), detection of, prone to, to (prevent|avoid),
    (may|can|could|might) not (demonstrate|show|detect|reveal), please (evaluate|assess),
    (year|y/o|yo) old (man|woman|male|female|patient) with,
    (presents|presenting|admitted) (with|for), limit(s|ed|ing) (the)? (evaluation|assessment) for,
    (more|less|most) sensitive (for|in|to), detecting,
    (presented|presents|presenting|admitted|hospitali(s|z)ed|referred|attended|came|brought) (to
    (the|our)? (hospital|clinic|ed|er|emergency|emergency (department|room)|icu))? (with|for|because
    of|due to), (year|years|yr|yrs|y/o|yo) (old)?
    (man|woman|male|female|patient|gentleman|lady|boy|girl|child|smoker|m|f) (with|who),
    (known|follow up|operated|treated) case of, k/c/o, c/o, complain(s|ing|ed|t|ts) of, diagnosed
    (with|of|as), background history of, antecedents? of,
    (therapy|antibiotics|chemotherapy|radiotherapy|surgery|resection|lobectomy|operated|operated
    on|ventilated|intubated) for, (being|was|were) treated (for|as), (suffers|suffering|suffered)
    from, pmh (of)?, (request|requested|performed|obtained|done|ordered) (for|because of),
    clinically suspected, (x ray|x rays|radiograph|radiographs|radiography|imaging|ct) (can|could)
    (help)? (reveal|show|detect|identify|diagnose), can (explain|describe|discuss) (what|how),
    (help|helps) (to)? (diagnose|detect|identify), whether (there (is|are))?, (determine|tell|say|confirm|know|assess|see|check)
    (if|whether) (there
    (is|are))?, (used|useful|helpful) (to|for|in) (diagnose|diagnosing|detect),
    i (cannot|can't|can not|won't|am unable to|am not able to) (tell|say|look at|give|provide|offer|
    interpret|analy(s|z)e|evaluate|assess|determine)
    ((you)? (if|whether) (there (is|are)|this is)?)?,
    (watch|search|searching|test) for, (cannot|can't|unable to|not able to) diagnose, (he|she|patient|who) (had|has had|developed|underwent), (follow
    up|followup|control|surveillance) (of|for)
  after: >
    (may|can|could|might|would) (easily)? be (overlooked|hidden|masked), would (easily)? be missed,
    not (assessable|evaluable),
    (may|can|could|might) (be (missed|radiographically occult|occult)|not be (seen|visible|detected|
    demonstrated|evident|apparent)), (is|are) (suspected clinically|of clinical concern), : not
    assessed, (is|are|was|were) (requested|queried|advised|recommended) ., in the past,
    (requires?|needs?) (a)? (professional|medical|expert|qualified|formal), (can|could|may) (only)?
    be (diagnosed|subtle), who
    (comes|came|presents|presented|attends|consults|is (admitted|referred))

# These hold a cue but are not one.
false_cues: >
  (no|without) (significant|substantial|appreciable|relevant|major)? (interval)? change,
  not (significantly|substantially|appreciably)? (changed|improved|increased in|decreased|worsened|progressed),
  not only, no doubt, without (doubt|question|contrast), gram negative, (of|for)? the following
  (conditions|findings|abnormalities|signs|pathologies|features|:), normal : no ., b/l, d/t,
  a/w, r/t,  non (specific|displaced),
  not (yet)? (healed|united), (no|without) (significant|relevant|major|substantial)?
  (variations?|modifications?) (in|of|from), (not|no) (typical|specific) but, not
  (present|seen|visible) (at|during) (the)? (prior|previous|last), if anything,
  (not|nearly|almost|practically|virtually|all but|partially|partly|largely|mostly|incompletely|near) (yet)?
  (completely|entirely|fully|totally)? (resolved|cleared|gone|disappeared),
  (partial|incomplete|near|nearly|almost|practically|virtually|subtotal|progressive|some|slight|no|further|continued|without|not)
  (complete|total|full)? (interval)? (resolution|clearing|clearance|disappearance|evacuation) of,
  (to|until|for|ensure|document|confirm|assess|verify) (complete)? (resolution|clearing) (of)?,
  (should|could|can|must|to|not) (be|been) removed, (recommend|suggest|consider|before|prior to|partial|slight) (removal|withdrawal) (of)?,
  not (clearly|definitely)? (seen|present|identified|visible|visualized|evident|apparent|appreciated|noted|demonstrated)
  (previously|before|earlier|yesterday|last (week|month|year)|on ___|(on|in) (the)? (most recent)?
  (prior|previous|earlier|comparison|last|lateral|frontal|preceding|old|outside|
  (study|film|exam|examination|radiograph) (of|from|dated) (___|xxxx|yesterday))),
  (was|were) not (clearly|definitely)? (seen|present|identified|visible|visualized|evident|apparent)
  ((on|in) (the|a)? (chest)? (study|film|exam|examination|radiograph|ct) (of|from|dated)|
  (a|one|two|three|four|five|six|several|1|2|3|4|5|6) (hours?|days?|weeks?|months?|years?)),
  none (on|in|at) the, but not (left|right),
  post (procedur(e|al)|biopsy|operative|op|thoracentesis|surgical|traumatic|obstructive|primary),
  not (well|as well|as clearly|previously|fully|completely|optimally), (tips?|end|port|portion) (of which)? (is|are)? not (clearly)?
  (seen|visualized|visible|identified|included), as (far as|much as)? possible, if possible,
  (in|of|from|dated|since) may, to be removed, mediastinal (and|or) hilar (lymph)? nodes?,
  hilar (and|or) mediastinal (lymph)? nodes?

# No value, for a whole clause or list that names findings without reporting on them.
asides:
  # These teach, unless their clause has a side or their subject an anchor.
  generalisations: >
    usually, typically, often, commonly, classically, frequently, sometimes, characteristically, rarely,
    (generally|normally|always) (appears?|looks?|shows?|presents?|causes?|means?|indicates?|suggests?|has|have|due|caused),
    (the)? (hallmark|(typical|classic|usual) (sign|appearance)) of, (doctors|radiologists|physicians) (diagnose|call|use|describe|recogni(s|z)e|identify|define),
    (on|in) an? (chest)? (x ray|radiograph|film), on (chest)? (x rays|radiographs), in (cases|patients|people|someone) (of|with),
    the (term|word), when (a|an|someone), for (example|instance), (is|are) (a|an)? (more|most|very)? (common|rare|frequent),
    is (a|an) (medical|type|form|kind|disease|emergency), cardiomegaly is (an|when), (would|might|can) include,
    (is|are) (defined|known|described) as, (is|are) (called|termed|characteri(s|z)ed by|diagnosed (when|if|by)),
    refers? to, by definition, (is|are) (a|the) (medical)? (term|name|word) for,
    (occurs?|happens?|develops?|arises?|results?|is) when, tends? to, shows? up,
    is (a|an|the) (abnormal|medical|lung|serious|common)?
    (condition|collection|accumulation|build ?up|presence|infection|inflammation|collapse|enlargement|filling)
    (of|in|where|that|which|caused),
    are (small)? (round|abnormal)? (spots|growths|breaks|collections|areas) (in|of|that),
    would (usually|typically|normally|generally|often)?
    (appear|look|show|present|manifest|cause|produce|blunt|suggest|indicate|mean|expect|see|be (seen|visible|expected)),
    can (also|sometimes|often)? (cause|lead to|result (in|from)|appear|present|look|occur|develop|make|signal|take|
    affect|produce|be (caused|invisible|serious|dangerous|life threatening|treated)),
    in general, as a rule, (keep|bear) in mind, remember that, had there been, were there (a|an), if there (were|had been),
    (a|an) (normal|healthy|typical) (chest)? (x ray|radiograph|film|lung|heart|chest) (shows|has|should|would|will),
    (common|typical|classic) (radiographic)? (abnormalities|findings|conditions|signs|features|causes|problems)
    (on|in|of|that|seen|include|are)
  # These teach only after a bare finding, in a clause with no anchor: "a nodule is a round spot".
  definitions: >
    causes, produces, creates, describes, denotes, signifies, means, (appears?|presents?|manifests?) as,
    is (a|an|the|fluid|air), (is|are) treated, (may)? looks? like (an? white|white)
  # What follows these was only looked for, asked about or supposed.
  searches: >
    (evaluation|assessment|inspection|examination|search|review) for, (would|should|will) (usually|typically)? (look for|check|assess),
    attention (was paid)? to, focus(ed|ing)? on,
    (asked|asking|asks?|questions?|to know) (me)? (about|whether|if), (review|search|analysis|assessment) (covered|covers),
    (search|check ?list) (also)? (included|includes|was for), (my|our) (review|assessment|evaluation|checks?) (also)? included,
    (what|everything) (i|we|was) (have)? (assessed|checked|evaluated|considered|reviewed|examined|sought) :,
    (i|we) (have)? (assessed|checked|evaluated|reviewed|examined) (the following|these)? :,
    sought, (i|we) (also)? considered, (go|going|went) through the (film|image) for, (areas|findings) of interest,
    whether, (check|see|determine|assess|evaluate|tell) if, (task|aim|goal|purpose) (is|was) to,
    (can|could) (assess|evaluate), in search of, tried to (find|see),
    (things|items|findings|conditions|points|signs) (reviewed|checked|assessed|sought|to (assess|check|consider|evaluate))
    (include|included|are|were),
    too (dark|bright|poor|low|blurry|blurred|noisy|grainy|rotated|underexposed|overexposed) for,
    (conditions|findings|pathologies|abnormalities|items|things|features|diseases|labels|categories|signs|following)
    (that)? (i|we|were|was)? (assessed|checked|evaluated|considered|reviewed|examined|screened|sought|searched) :,
    check ?list :, (used|useful|helpful|done|ordered) to (identify|detect|diagnose|find),
    to (rule out|exclude), (symptoms|risk) of,
    (needed|warranted|recommended|indicated|considered|useful|helpful) if,
    (can|could|may|might) (easily)? (hide|mask|conceal|miss), (can|may) make
  # These say the same of their subject.
  searched: (was|were|been) (also|all|both|each)? (specifically|carefully|actively|particularly)? sought
  # These do the same with a "for" after them: "checked both lungs for".
  search_verbs: >
    look(ed|ing)?, search(ed|ing)?, check(ed|ing)?, evaluat(e|ed|ing), assess(ed|ing)?, examin(e|ed|ing),
    inspect(ed|ing)?, screen(ed|ing)?, review(ed|ing), scann(ed|ing), scrutini(s|z)(e|ed), analy(s|z)(e|ed|ing),
    test(ed)?, surveyed, watch(ed)?
  # One of each says that something cannot be seen: "too dark to see", "cannot be assessed".
  obstacles: >
    too, needs?, needed, lacks, lacking, not ideal, difficult, difficulty, hard, harder, impossible, challenging, unable, cannot, can't, can not, could not, couldn't,
    (not|isn't) (be)? (able|possible|easy|sufficient|adequate|suitable), no way, insufficient, inadequate, unsuitable,
    unreliable, suboptimal, (not|isn't|lacks?) (good|clear|sharp|high|detailed|bright)? (enough|sufficient),
    (not|doesn't) (allow|permit|let), prevent(s|ed|ing)?, preclud(e|es|ed|ing), limit(s|ed|ing)?,
    hinder(s|ed|ing)?, hamper(s|ed|ing)?, impair(s|ed|ing)?, compromis(e|es|ed|ing), (stops|keeps) (me|us)
  looking: >
    see, seeing, assess(ed|ing|ment)?, evaluat(e|ed|ing|ion), detect(ing|ion)?, identif(y|ying|ication),
    visuali(s|z)(e|ing|ation), judg(e|ed|ing), determin(e|ed|ing|ation), tell, say, comment(ed)? (on|upon)?,
    make out, discern, appreciate, confirm(ed)?, verif(y|ied), establish(ed)?, ascertain(ed)?, spot, notice, perceive, observe, find, recogni(s|z)e,
    diagnos(e|ed|is), read(ing)?, interpret(ed|ation)?, show, demonstrate, depict, reveal, pick (up|out), be (sure|certain), know, check
  # What follows these is on the film after all: "hard to assess due to an effusion".
  causes: due, owing, secondary, because, by, given, from, behind, beneath, through, notable, remarkable, significant, positive
  sides: left, right, bilateral, bilaterally, bibasilar, bibasal, retrocardiac, lingula, lingular, rll, lll, rul, lul, rml
  anchors: >
    this, these, here, known, new, stable, unchanged, again, persistent, residual, previously, prior, mild, moderate,
    marked, increased, similar, same, yes, present, mm, cm, both, lobes?, zones?, upper, lower, diffuse, chronic,
    finding, feature, tips?
  # With one of these, what "is hard to see" is there all the same. Without, it is uncertain.
  subtleties: >
    small, tiny, trace, subtle, faint, minimal, slight, thin, vague, minute, hairline, (non)?displaced, early, little,
    apical, basal, basilar, perihilar, subpulmonic, layering, loculated, healing, healed, old, calcified, large
  # After "is hard to see", these make it a remark on films, or on this one's quality.
  any_film: >
    an?, such, plain, radiographs, radiography, films, images, rays, general, when, if, unless, without,
    quality, resolution, dark, blur, blurry, blurred, noise, motion, exposure, (under|over)exposed
