# How stress and the radial correlation change with curvature and dimension.
notebook: first-map
parameters:
  dataset: sagar
grid:
  scale: [0.1, 1, 3]
  n_components: [2, 5]
plot: [stress, distance_r, radial_r]
