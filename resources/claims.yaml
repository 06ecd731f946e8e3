# The claims that the table `claims` judges. Each says that `system` beats each system in `beats`
# on each of `scores`. A cohort's setting `claims` adds to them. See docs/papers.md.
# `published` is the system's score less the rival's, on the collection that `source` names. That is
# IU X-Ray where it names none.

hou-language:
  says: The full model is ahead of every baseline on every language score.
  source: Hou et al. 2021, Table 3
  system: full-arl
  beats: [cnn-rnn, coatt, mvh, nlgr-ccr]
  scores: [bleu_4, meteor, rouge_l, cider]
  published: # The text gives a lead of 1 to 2 points over these three. This is its lower end.
    coatt: &one-point {bleu_4: 0.01, meteor: 0.01, rouge_l: 0.01, cider: 0.01}
    mvh: *one-point
    nlgr-ccr: *one-point
hou-clinical:
  says: The full model states findings best, and so a learnt reward does better than a rule.
  source: Hou et al. 2021, Table 4, on MIMIC-CXR
  system: full-arl
  beats: [mvh, nlgr-ccr]
  scores: [precision_macro, recall_macro, f1_macro]
  published:
    mvh: {precision_macro: 0.062, recall_macro: 0.029, f1_macro: 0.047}
    nlgr-ccr: {precision_macro: 0.013, recall_macro: 0.005, f1_macro: 0.010}
hou-clinical-reward:
  says: Cross-entropy alone states findings worse than a clinical reward does.
  source: Hou et al. 2021, Table 4, on MIMIC-CXR
  system: nlgr-ccr
  beats: [mvh]
  scores: [f1_macro]
  published: {mvh: {f1_macro: 0.037}}
hou-arl:
  says: Adversarial training improves both the text and its findings.
  source: Hou et al. 2021, Figures 6 and 7, on MIMIC-CXR
  system: full-arl
  beats: [no-arl]
  scores: [cider, recall_macro, f1_macro]
  published: {no-arl: {cider: 0.02}} # At least: it is above arl-fd, which gains this much.
hou-both-discriminators:
  says: Two discriminators do better than either alone, so the best lambda is neither 0 nor 1.
  source: Hou et al. 2021, Figures 6 to 8, on MIMIC-CXR
  system: full-arl
  beats: [arl-fd, arl-ad]
  scores: [cider, f1_macro]
hou-fluency:
  says: The fluency discriminator alone raises CIDEr.
  source: Hou et al. 2021, Figure 6, on MIMIC-CXR
  system: arl-fd
  beats: [no-arl]
  scores: [cider]
  published: {no-arl: {cider: 0.02}}
hou-accuracy:
  says: The accuracy discriminator alone gives the highest precision.
  source: Hou et al. 2021, Figure 7, on MIMIC-CXR
  system: arl-ad
  beats: [no-arl, arl-fd, full-arl]
  scores: [precision_macro]

li-captioning:
  says: HRGR-Agent writes better reports than image captioning models.
  source: Li et al. 2018, Table 2
  system: hrgr-agent
  beats: [cnn-rnn, lrcn, adaatt, att2in]
  scores: [bleu_4, rouge_l, cider]
  published:
    cnn-rnn: {bleu_4: 0.085, rouge_l: 0.016, cider: 0.049}
    lrcn: {bleu_4: 0.084, rouge_l: 0.017, cider: 0.059}
    adaatt: {bleu_4: 0.083, rouge_l: 0.014, cider: 0.048}
    att2in: {bleu_4: 0.083, rouge_l: 0.014, cider: 0.046}
li-coatt:
  says: HRGR-Agent has a higher CIDEr than CoAtt.
  source: Li et al. 2018, Table 2
  system: hrgr-agent
  beats: [coatt]
  scores: [cider]
  published: {coatt: {cider: 0.066}}
li-templates:
  says: Templates improve on generation alone.
  source: Li et al. 2018, Table 2, on CX-CHR
  system: hrg
  beats: [hrgr-generation]
  scores: [bleu_4, cider]
  published: {hrgr-generation: {bleu_4: 0.342, cider: 2.439}}
li-reinforcement:
  says: Reinforcement learning improves the hybrid.
  source: Li et al. 2018, Table 2, on CX-CHR
  system: hrgr-agent
  beats: [hrg]
  scores: [bleu_4, cider]
  published: {hrg: {bleu_4: 0.023, cider: 0.095}}
li-hybrid:
  says: The agent does better than generation alone, and than its own templates alone.
  source: Li et al. 2018, Tables 2 and 3, on CX-CHR
  system: hrgr-agent
  beats: [hrgr-generation, hrgr-retrieval]
  scores: [cider, abnormality_precision, abnormality_afp]
  published:
    hrgr-generation: {cider: 2.534, abnormality_precision: 0.0169, abnormality_afp: -0.005}
    hrgr-retrieval: {cider: 0.330, abnormality_precision: 0.1506, abnormality_afp: -0.074}
li-abnormalities:
  says: HRGR-Agent names abnormalities more precisely than the baselines.
  source: Li et al. 2018, Table 3
  system: hrgr-agent
  beats: [cnn-rnn, coatt]
  scores: [abnormality_precision]
  published:
    cnn-rnn: {abnormality_precision: 0.1214}
    coatt: {abnormality_precision: 0.0713}

plus-adversarial:
  says: The adversarial stage improves the repaired generator.
  source: cxrgen
  system: arl-plus
  beats: [no-arl-plus]
  scores: [cider, f1_macro]
plus-over-printed:
  says: The repaired system does better than the printed generator.
  source: cxrgen
  system: arl-plus
  beats: [no-arl]
  scores: [cider, f1_macro]
plus-learnt-reward:
  says: On the same base, learnt rewards do better than CIDEr and the labeler as a reward.
  source: cxrgen
  system: arl-plus
  beats: [ccr-plus]
  scores: [cider, f1_macro]
