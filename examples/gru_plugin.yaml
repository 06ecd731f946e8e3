plugins: [examples/gru_plugin.py]
systems:
  gru: {encoder: cnn, decoder: gru}
cohorts:
  demo:
    systems: [no-arl, gru]
