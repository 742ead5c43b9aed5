name: The simple graph's decay
description: >-
  Each cell of the simple graph drops an action for good once it has failed, and dies when none is
  left. If reaching the time limit counts as a failure too, every perfect episode kills a good
  action. Watch that variant learn at first and then lose ground as its dead cells keep mounting,
  while the other levels off near 500. Its final score suffers less, since a test plays on through
  dead cells where training gives up.
seeds: 4
x: episode
charts: [episode/return, train/dead_cells]
shared:
  preset: classic-cartpole-graph-simple
  episodes: 1000
  evaluation: { every: 250, unit: episode, episodes: 2, test_episodes: 10 }
variants:
  - { name: Limit ignored, params: { time_limit_is_failure: false } }
  - { name: Limit blamed, params: { time_limit_is_failure: true } }
