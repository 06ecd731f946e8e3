plugins: [examples/method_plugin.py]
systems:
  coarse: {method: clusters, clusters: 4}
  fine: {method: clusters, clusters: 32, against: [coarse]}
cohorts:
  demo:
    systems: [coarse, fine]
