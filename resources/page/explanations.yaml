# The page's plain words on each system, score, table and figure.

# By method. A line under `by` replaces `any` for a system that has that value of that setting.
methods:
  floor:
    any: Hands out existing reports unchanged.
    by:
      floor:
        constant: Gives every study the same report, and never looks at the films.
        random: Gives each study a training report drawn at random.
        nearest: Copies the report of the training study whose films look most alike.
        indication: Copies the report of the training study whose indication, the reason for ordering it, is most alike. It sees no film.
  supervised:
    any: A network that learns to write the training reports from their films.
    by:
      decoder:
        hierarchical: Hou et al.'s network, trained to imitate reports. It predicts findings, and then writes sentence by sentence.
        cnn-rnn: A captioning baseline. An LSTM (a recurrent network) sees the films once, and writes the report word by word.
        lrcn: A captioning baseline. Two LSTMs (recurrent networks) are given the films' features at every word.
        adaatt: A captioning baseline that chooses at each word where to look on the films, or not to look.
        att2in: A captioning baseline that sees the films only by attending to their regions at each word.
        coatt: Jing et al.'s network. It plans each sentence from the films' regions and from the terms that it predicts.
        mvh: Yuan et al.'s network. It reads each view apart, predicts terms from both, and writes sentence by sentence.
        nlgr: Liu et al.'s network, trained to imitate reports. It writes sentence by sentence from the films' features.
        hrgr-generation: Li et al.'s network without its templates. It writes every sentence itself.
        hrgr-hybrid: Li et al.'s network, trained to imitate reports. For each sentence, it takes a template or writes its own.
        transformer: A transformer that attends to the films' regions and writes the report word by word.
        r2gen: Chen et al.'s R2Gen, a transformer with a memory of what it has written so far.
        gpt2: A pretrained language model, given attention to the films and trained further on the reports.
  reinforced:
    any: "{base}, trained further on a reward for whole reports."
    by:
      reward:
        adversarial: "{base}, trained further to satisfy two learnt judges, of fluency and of accuracy. fluency_weight is the first one's share."
        cider-clinical: "{base}, trained further on a reward for CIDEr and for stating the reference's findings."
        cider-increments: "{base}, trained further on what each sentence and each word adds to CIDEr."
  supervised-plus:
    any: Hou et al.'s network, repaired so that the report states the findings that it predicts.
  reinforced-plus:
    any: "{base}, trained further against two learnt judges of its reports."
    by:
      reward:
        cider-clinical: "{base}, trained further on a reward for CIDEr and for stating the reference's findings."
  masked:
    any: "{base}, with only the sentences that it took from templates."
  grounded:
    any: Estimates the probability of each finding from the films, and then composes a report around the findings.
  vlm:
    any: A vision-language model that is prompted for a report. It is not trained here.
  served:
    any: A model on a server that is prompted for a report. It is not trained here.
  tuned-vlm:
    any: A vision-language model, tuned on the training reports.
  reinforced-vlm:
    any: "{base}, trained further on a reward for its reports."
    by:
      reward:
        findings: "{base}, trained further on a reward for stating the reference's findings."
        adversarial: "{base}, trained further against two learnt judges of its reports."
  imported:
    any: Reports that another program wrote, read from a file.
  saved:
    any: A model that was fitted in another run, and is only tested here.
other method: A system of the method {method}, which this project does not describe. Ask its author what it sees and how it was trained.

# By the score's name. Each is explained if it was measured.
scores:
  finding_f1_pooled: >-
    Whether the reports state the findings that their references do, over all studies together. A report without findings earns
    nothing, so calling every film normal scores 0. A wrong side or size earns half. From 0 to 1.
  f1_macro: >-
    Whether reports state the observations that their references do, such as cardiomegaly or edema. F1 balances precision
    (the share of stated ones that are true) and recall (the share of true ones that are stated). Macro gives each observation
    the same weight, however rare. From 0 to 1.
  f1_micro: The same over all statements together, so that the commonest observations count most.
  finding_f1: Whether each report has its reference's findings, with their side, place, size and certainty. From 0 to 1.
  f1_macro_hedges_negative: Macro F1 where a hedged observation counts as absent, in reports and references alike.
  f1_weighted: The observations' F1, each weighted by how many references have it.
  invented_comparisons: The share of reports that speak of an earlier film or of change where the reference does not.
  cider: How much wording a report shares with its reference, with rare phrases counting most. It does not know what is true.
  bleu_4: The share of a report's runs of one to four words that its reference has too. Stock phrases score well.
  rouge_l: The longest sequence of words that a report and its reference share in order.
  meteor: Shared words, with credit for stems and synonyms.
  auc: The chance that a study with an observation gets a higher probability than one without. Guessing scores 0.5.

# What the verdict and the plot put after a score's name.
asks:
  finding_f1_pooled: the right findings
  f1_macro: the right observations
  finding_f1: findings with their details
  cider: wording

tables:
  summary: The main scores, with a row for each system. Its LaTeX is meant for a paper.
  errors: What each system made of each finding. A count leads to its studies.
  groups: The scores within each group of studies.
  language: How closely the reports' wording matches the references'. A report can score well here and still be wrong.
  clinical: Whether the reports state the findings that the references do.
  claims: Each claim that a paper or the settings make about these systems, put to the test.
  comparisons: The tests behind the verdict. Each row is a system's score less another's, on the same studies.
  observations: Which observations each system finds, and which it misses.
  probabilities: How good the probabilities are, for the systems that give any.
  hrgr: The hybrid of templates and generation, beside its variants and baselines.
  abnormalities: How often the commonest abnormalities are stated rightly, and which reports raters preferred.
  templates: The sentences that a hybrid system can take in place of writing its own.
  sweep: What changes as the reward moves from accuracy to fluency.
  backbones: What changes with the network that reads the films.
  mlc: How well the multi-label classifier (MLC), which feeds the decoder, sees each observation.
  complexity: The size of each network, and the arithmetic that a report costs it.
  funnel: How many studies each step of the selection removed, and how the rest were split.
  labels: How common each observation and each MeSH (Medical Subject Headings) term is.

figures:
  discriminators: >-
    The two discriminators, which judge a report's fluency and accuracy, before they are used as a reward. On the left is their
    loss. On the right is how well they tell real reports from generated ones, where 0.5 is guessing.
  training: >-
    Training, epoch by epoch. From the left: CIDEr on the validation split, with adversarial reinforcement learning (ARL) after the
    dashed line; the loss before ARL; and how much more reward a sampled report earns than the likeliest one.
  ablation: Macro precision, recall and F1 with neither, one or both discriminators. Floors are grey, and lines are 95% intervals.
  sweep: >-
    CIDEr and macro F1 as the reward moves from accuracy alone (0) to fluency alone (1). The left panel rescales the scores, which
    magnifies small differences. The right one has them as they are, with 95% intervals.
  strictness: >-
    What the setting strictness trades, on the validation split. Sensitivity is the share of true findings that are stated, and
    precision the share of stated findings that are true.
  rewards: >-
    Whether the reward follows what is right. On the left is its correlation with clinical F1 among the reports sampled for one
    study: near 0, it cannot teach findings. Beside it are the validation scores as training goes on.
  tuning: >-
    Solid lines are on the validation split, dotted ones on the training split, and a ring marks the epoch that was kept. A reward
    that rises while the scores fall has been gamed. A share of distinct reports that falls towards 0 is a collapse.
  examples: >-
    Test studies drawn at random by their true labels, whatever the systems wrote. Each has its films, its reference and generated
    reports. Sentences that state a finding are bold.
