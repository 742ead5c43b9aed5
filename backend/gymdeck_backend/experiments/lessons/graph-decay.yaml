name: The simple graph's decay
description: x
seeds: 4
x: episode
charts: [episode/return, train/dead_cells]
shared:
  preset: classic-cartpole-graph-simple
  episodes: 1200
  env_kwargs: { max_episode_steps: 200 }
  evaluation: { every: 300, unit: episode, episodes: 2, test_episodes: 10 }
variants:
  - { name: The time limit is no failure, params: { time_limit_is_failure: false } }
  - { name: The time limit is a failure, params: { time_limit_is_failure: true } }
