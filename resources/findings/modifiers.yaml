# The words that say where a finding is, how large, and how it has changed.

side:
  left: >
    left, lt, l (sided|lung|base|basilar|pleural|upper|lower|mid|ij), leftward, lul, lll, luz, lmz, llz, lingular?,
    levo
  right: >
    right, rt, r (sided|lung|base|basilar|pleural|upper|lower|mid|ij), rightward, rul, rml, rll, ruz, rmz, rlz, rij
  bilateral: >
    bilateral(ly)?, bilat, b/l, both (the)? (lungs?|sides|bases|lower|upper|mid|apices|hila|hilar|costophrenic|cp|
    pleural|hemithoraces|hemidiaphragms|diaphragms|domes|pulmonary), (either|each) (side|lung|base),
    bi ?(basilar|basal|apical|hilar), (left|right) (side)? (is)? (slightly|much)?
    (greater|more|worse|larger|bigger|smaller|less)? (so)? than (on)? (the)? (left|right),
    (greater|more|worse|larger|worst|greatest|most|especially|particularly)
    (so|pronounced|prominent|marked|severe)? on the (left|right)

# These give a side only where no word above does.
implied_side:
  left: retrocardiac, behind the heart
  right: middle lobe, (minor|horizontal) fissure
  bilateral: >
    bases, apices, lungs, lobes, lung (fields|zones), effusions, pneumothoraces, hila, angles, sulci,
    (hemi)?diaphragms

zone:
  upper: >
    upper, apex, apices, (bi)?apical, rul, lul, ruz, luz, suprahilar, (sub|infra)clavicular, superior (lobe|field)
  middle: >
    mid, middle, mid(lung|lungs|zone|zones), rml, rmz, lmz, lingular?, (peri|para)hilar
  lower: >
    lower, bases?, (bi)?basilar, (bi)?basal, rll, lll, rlz, llz, retrocardiac, infrahilar, costophrenic,
    cardiophrenic, inferior (lobe|field), behind the heart

size:
  small: >
    small, tiny, trace, minimal(ly)?, mild(ly)?, slight(ly)?, minor, subtle, minute, little, faint, scant, punctate,
    sub ?centimet(er|re), marginal(ly)?, borderline, discreet, min
  moderate: >
    moderate(ly)?, medium, modest, (small|mild|mildly) (to|/)? moderate(ly)?, mod
  large: >
    large, severe(ly)?, marked(ly)?, massive(ly)?, extensive, huge, gross, advanced, big, substantial(ly)?,
    considerabl(e|y), grossly enlarged, widespread, tension, moderate(ly)? (to|/)? (large|severe|severely|marked|markedly)

change:
  worse: >
    new, newly, worse, worsen(ed|ing), increas(e|ed|ing), larger, enlarging, progress(ed|ion|ive|ing),
    develop(ed|ing|ment), grown
  same: >
    stable, unchanged, similar, constant, (no|without|little|not) (significant|significantly|substantial|substantially|
    appreciable|appreciably|relevant)? (interval)? (change|changed|increase|improvement|worsening)
  better: >
    improv(ed|ing|ement), decreas(e|ed|ing), smaller, resolving, regress(ed|ion|ing), clearing, diminished,
    (partial|partially|nearly|near|almost) (complete|completely)? (resolved|resolution)

# These hold a word from above but say nothing of the finding.
ignored: >
  (left|right) (atrium|atrial|ventricle|ventricular|main|mainstem|heart failure|cavities|chambers), (minor|major) fissure,
  (left|right) lateral decubitus, (none|not) on the (left|right),
  rotat(ed|ion) (to|towards?) the (left|right), (left|right)ward rotation,
  small (bowel|airways?), (upper|lower|mid) (limits?|normal|extremity|svc|abdomen|quadrant|thoracic|trachea),
  (slightly|minimally|mildly|markedly|substantially|moderately|slight|minimal|mild|marked|substantial) (interval)?
  (improved|improvement|worse|worsened|worsening|decreased|decrease|increase|larger|smaller|changed)

# These hold a word of change, but compare with what is normal and not with an earlier film.
false_changes: >
  increased (opacit(y|ies)|densit(y|ies)|opacification|interstitial|markings|lung|retrosternal|ap),
  (decreased|diminished) (lung|bone|transparency)

# A sentence that opens with one of these goes on about the finding before it.
pronouns: this, these, it, they, findings?, appearances?, differential, considerations

# These words put no limit on a denial.
bare_denial: >
  no, not, without, negative, absent, for, there, is, are, a, an, any, the, or, and, nor, evidence, signs?, of, size, in,
  seen, identified, present, noted, visible, pleural, pulmonary, lungs?, free, clear
