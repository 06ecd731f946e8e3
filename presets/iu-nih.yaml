# IU X-Ray's reports, and the labelled films of NIH's ChestX-ray14. See docs/grounded.md.
# Give `--set sources.nih.root=FOLDER`.
run: [iu-nih, nih]
sources:
  nih: {reader: nih}
systems:
  iu-nih-grounded: {method: saved, model: results/cohorts/iu-nih/models/grounded/seed0}
  iu-nih-no-arl-plus: {method: saved, model: results/cohorts/iu-nih/models/no-arl-plus/seed0}
  iu-nih-arl-plus: {method: saved, model: results/cohorts/iu-nih/models/arl-plus/seed0}
cohorts:
  iu-nih:
    source: iu
    extends: cpu
    also_train_on: [nih]
    added_sample: 5000 # Of the 86,524 films in NIH's training list. null takes them all.
    systems: [grounded, no-arl-plus, arl-plus]
    selection: {views: any, min_sentences: 1, require_labels: false, max_normal_share: 1}
    scoring: {tokens: r2gen}
    threads: 8
    overrides:
      grounded: {tuning: {epochs: 4}} # With 0, its fit takes a minute.
  nih: # The same models on NIH's official test patients.
    source: nih
    split: {train: 0, val: 0, test: 1}
    selection: {sample: 5000}
    systems: [iu-nih-grounded, iu-nih-no-arl-plus, iu-nih-arl-plus]
    scoring: {by: [projection]} # AP films are sicker, so the view alone predicts disease.
